#include <linux/futex.h>
#include <pthread.h>

#include "platform/libc_locks.hpp"

#ifndef __GLIBC__

namespace tine::detail::platform {
namespace {

/// The start of musl's pthread_mutex_t, which is known only from its source.
struct mutex_start {
  std::uint32_t type;
  std::uint32_t lock;  ///< EBUSY in a normal mutex that is held, and the holder's id in any other.
  std::uint32_t waiters;
};

constexpr std::uint32_t has_sleepers = 1U << 31U;
constexpr std::uint32_t highest_pid_max = 1U << 22U;

}  // namespace

// It finds no read-write lock: a wait for one that a writer holds looks like a semaphore's.
std::optional<std::uintptr_t> find_awaited_lock(const futex_call& call,
                                                memory_reader read) noexcept {
  const std::uint32_t holder = call.expected ^ has_sleepers;
  if (call.has_timeout || call.operation != FUTEX_WAIT_PRIVATE || holder == 0 ||
      holder >= highest_pid_max) {
    return std::nullopt;
  }
  const std::uintptr_t address = call.word - offsetof(mutex_start, lock);
  mutex_start mutex{};
  const bool is_mutex = address % alignof(pthread_mutex_t) == 0 &&
                        read(address, std::as_writable_bytes(std::span(&mutex, 1))) &&
                        mutex.type <= PTHREAD_MUTEX_ERRORCHECK && mutex.waiters != 0;
  return is_mutex ? std::optional(address) : std::nullopt;
}

}  // namespace tine::detail::platform

#endif
