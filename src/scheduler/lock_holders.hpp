#pragma once

// Which work this thread is in, as far as an async_mutex is concerned. A dump finds cycles by that.

#include <atomic>
#include <cstdint>

#include "scheduler/labels.hpp"
#include "sync/stack_state.hpp"

namespace tine::detail {

/// Zero if the work has never asked for a mutex.
inline std::uint64_t current_lock_holder() noexcept {
  const lock_holder& held = this_stack.holder;
  return TINE_UNLIKELY(held.number != 0) && held.turn == this_threads_turn() ? held.number : 0;
}

/// Until the end of the worker's turn.
inline void set_lock_holder(std::uint64_t number) noexcept {
  this_stack.holder = {number, TINE_UNLIKELY(number != 0) ? this_threads_turn() : 0};
}

/// As current_lock_holder(), but gives the work a number if it has none.
inline std::uint64_t become_lock_holder() noexcept {
  constexpr std::uint64_t range_of_a_thread = std::uint64_t{1} << 32;
  static constinit std::atomic<std::uint64_t> next_range{0};  // Relaxed: it carries no data.
  static constinit thread_local std::uint64_t next = 0;
  if (current_lock_holder() == 0) {
    if (next % range_of_a_thread == 0) {
      next = next_range.fetch_add(range_of_a_thread, std::memory_order_relaxed);
    }
    set_lock_holder(2 * next++ + 1);
  }
  return this_stack.holder.number;
}

}  // namespace tine::detail
