#pragma once

#include <cstddef>

#include "support/sanitizers.hpp"
#include "support/workloads.hpp"

namespace tine::test {

/// Either length overflows a small_stack() many times over, if each link takes a frame.
inline int chain_length() {
  return has_thread_sanitizer() || has_address_sanitizer() ? 50'000 : 1'000'000;
}

inline executor_options small_stack() {
  executor_options options = with_threads(2);
  options.stack_size = std::size_t{has_thread_sanitizer() ? 2048U : 256U} * 1024;
  return options;
}

}  // namespace tine::test
