#pragma once

#include <cstdint>

#include <tine/task_label.hpp>

namespace tine::detail {

class concurrency_cap;
struct driver_loop;
class keep_alive_guard;
struct postponed_calls;
class running_child;
class running_coroutine;
class span_profiler;

/// What a dump knows a task or a coroutine by.
struct work_marks {
  scoped_label label;
  /// Names it to the async_mutexes that it locks, from the first on. Unlike an address it is never
  /// used again, and it is odd.
  std::uint64_t lock_holder = 0;
};

/// What a thread notes about the calls that are on its stack. It is in one place because a
/// simulation gives each task a stack, and swaps this along with it.
struct stack_state {
  running_coroutine* innermost_coroutine = nullptr;
  driver_loop* innermost_loop = nullptr;
  running_child* innermost_child = nullptr;
  keep_alive_guard* innermost_guard = nullptr;
  span_profiler* profiler = nullptr;
  concurrency_cap* cap = nullptr;
  postponed_calls* postponed = nullptr;
  int shallow_calls = 0;
  bool is_inside_a_cut_off = false;
  bool is_offering_runner = false;
  bool is_marked = false;
  std::uint32_t marked_turn = 0;  ///< A worker's next turn is other work.
  work_marks marks;
};

inline constinit thread_local stack_state this_stack TINE_FAST_TLS;

}  // namespace tine::detail
