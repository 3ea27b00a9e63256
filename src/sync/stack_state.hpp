#pragma once

#include <cstdint>

#include <tine/task_label.hpp>

namespace tine::detail {

struct driver_loop;
class keep_alive_guard;
struct postponed_calls;
class running_child;
class running_coroutine;
class span_profiler;

/// Names a task or a coroutine to the async_mutexes that it locks. Unlike an address it is never
/// used again, and it is odd.
struct lock_holder {
  std::uint64_t number = 0;  ///< Zero until the work first asks for a mutex.
  std::uint32_t turn = 0;    ///< A worker's next turn is other work.
};

/// What a thread notes about the calls that are on its stack. It is in one place because a
/// simulation gives each task a stack, and swaps this along with it.
struct stack_state {
  running_coroutine* innermost_coroutine = nullptr;
  driver_loop* innermost_loop = nullptr;
  running_child* innermost_child = nullptr;
  keep_alive_guard* innermost_guard = nullptr;
  span_profiler* profiler = nullptr;
  postponed_calls* postponed = nullptr;
  int shallow_calls = 0;
  bool is_inside_a_cut_off = false;
  std::uint32_t labelled_turn = 0;  ///< A worker's label ends with its turn.
  scoped_label label;
  lock_holder holder;
};

inline constinit thread_local stack_state this_stack __attribute__((tls_model("initial-exec")));

}  // namespace tine::detail
