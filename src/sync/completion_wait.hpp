#pragma once

#include <cstdint>

#include <tine/detail/completion.hpp>

#include "platform/futex.hpp"

namespace tine::detail {

/// Spins for as long as this thread's last spins suggest. False if the work has not ended by then.
bool spin_until_done(const completion& state) noexcept;

/// Sleeps until `state` has one of `flags`. False if the deadline passes first.
bool sleep_until(completion& state, std::uint32_t flags,
                 clock::time_point deadline = no_deadline) noexcept;

/// Sets completion::nudged and wakes the waiter.
void nudge(completion& state) noexcept;

}  // namespace tine::detail
