#pragma once

// All that tine knows about the inside of the C library's locks: see docs/platform.md.
// glibc_locks.cpp or musl_locks.cpp defines it.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <absl/functional/function_ref.h>

namespace tine::detail::platform {

/// The first four arguments of a futex system call.
struct futex_call {
  std::uintptr_t word = 0;
  std::uint32_t operation = 0;
  std::uint32_t expected = 0;
  bool has_timeout = false;
};

/// Fills `copy` with the memory at `address`, and returns whether it could read all of it.
using memory_reader = absl::FunctionRef<bool(std::uintptr_t address, std::span<std::byte> copy)>;

/// The address of the pthread_mutex_t or pthread_rwlock_t that `call` waits for with no timeout.
///
/// Condition variables, barriers and atomics can sleep with the very same arguments, so the memory
/// around the futex word must also look like such a lock. When in doubt the answer is
/// nothing: a missed lock costs a spare thread, whereas an imagined one withholds threads.
[[nodiscard]] std::optional<std::uintptr_t> find_awaited_lock(const futex_call& call,
                                                              memory_reader read) noexcept;

}  // namespace tine::detail::platform
