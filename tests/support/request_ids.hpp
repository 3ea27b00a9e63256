#pragma once

#include <gtest/gtest.h>

#include <tine/context.hpp>

namespace tine::test {

inline thread_local int request_id = 0;

/// While it lives, the context hook carries request_id.
struct request_ids_carried {
  request_ids_carried() {
    set_context_hook([] { return request_id; }, [](int id) { request_id = id; });
  }
  ~request_ids_carried() {
    clear_context_hook();
    request_id = 0;
  }
};

class WithRequestIds : public testing::Test {
  request_ids_carried hook_;
};

}  // namespace tine::test
