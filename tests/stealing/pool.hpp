// The fixture that runs a scenario on stealing pools of 1, 2 and 8 workers.

#pragma once

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "support/capture.hpp"
#include "support/process.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {

class stealing : public testing::TestWithParam<int> {
 protected:
  static int workers() { return GetParam(); }
};

}  // namespace tine::test
