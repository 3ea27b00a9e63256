#pragma once

// Counts accepted work that no scheduler knows of, for the registry's drain and shutdown.

#include <cstdint>

#include <tine/detail/timeout.hpp>
#include <tine/detail/work_ticket.hpp>

namespace tine::detail {

/// How many tickets have been made and dropped. If every end is read before any beginning, and the
/// totals match, there was a moment with no ticket.
std::uint64_t held_work_begun(held_work kind) noexcept;
std::uint64_t held_work_ended(held_work kind) noexcept;

std::uint64_t held_work_left(held_work kind) noexcept;

/// Waits until no ticket is left, or until the deadline.
void await_held_work(clock::time_point deadline) noexcept;

/// Counts a piece of accepted work that a shutdown has cancelled or refused.
void count_cut_off() noexcept;

/// The count since the last call.
std::uint64_t take_cut_off_count() noexcept;

/// While it lives, count_cut_off() does nothing on this thread: what fails because a timer was cut
/// off belongs to the same piece of work.
class one_cut_off {
 public:
  one_cut_off() noexcept;
  ~one_cut_off();
  one_cut_off(const one_cut_off&) = delete;
  one_cut_off& operator=(const one_cut_off&) = delete;

 private:
  bool was_inside_;
};

/// In the child of a fork(), where the parent's work will never run.
void forget_held_work_of_parent() noexcept;

/// Call when a simulation starts.
void forget_simulated_held_work() noexcept;

}  // namespace tine::detail
