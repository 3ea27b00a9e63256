#pragma once

#include <atomic>
#include <cstdint>

#include <tine/detail/timeout.hpp>

namespace tine::detail::platform {

/// Sleeps if `word` holds `expected`. It may return for no reason; false means the deadline passed.
bool futex_wait(const std::atomic<std::uint32_t>& word, std::uint32_t expected,
                clock::time_point deadline = no_deadline) noexcept;

/// These use only the address, so the word may have been destroyed already. A sleeper on whatever
/// lives there now then wakes for no reason, which every user of a futex has to allow for.
void futex_wake_one(const std::atomic<std::uint32_t>* word) noexcept;
void futex_wake_all(const std::atomic<std::uint32_t>* word) noexcept;

}  // namespace tine::detail::platform
