#pragma once

#include <gtest/gtest.h>

#include <tine/context.hpp>

namespace tine::test {

inline thread_local int request_id = 0;

/// A fixture whose context hook carries request_id.
class WithRequestIds : public testing::Test {
 protected:
  void SetUp() override {
    set_context_hook([] { return request_id; }, [](int id) { request_id = id; });
  }
  void TearDown() override {
    clear_context_hook();
    request_id = 0;
  }
};

}  // namespace tine::test
