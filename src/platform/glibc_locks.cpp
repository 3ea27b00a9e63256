#include <linux/futex.h>
#include <pthread.h>

#include "platform/libc_locks.hpp"

#ifdef __GLIBC__

namespace tine::detail::platform {
namespace {

// glibc's headers give the fields. What their values mean is known only from its source.
using mutex_fields = decltype(pthread_mutex_t::__data);
using rwlock_fields = decltype(pthread_rwlock_t::__data);

// Values of a mutex's __lock, and a flag in its __kind.
constexpr int mutex_free = 0;
constexpr int mutex_taken = 1;
constexpr int mutex_contended = 2;
constexpr int never_elided = 512;

// A read-write lock's __readers holds these flags below its count of readers.
constexpr unsigned in_write_phase = 1;
constexpr unsigned claimed_by_writer = 2;
constexpr unsigned one_reader = 8;

// Its __wrphase_futex and __writers_futex each repeat one of those flags in their lowest bit.
constexpr unsigned flag_is_set = 1;
constexpr unsigned has_sleepers = 2;

constexpr bool could_be_thread_id(int number) noexcept {
  constexpr int highest_pid_max = 1 << 22;
  return number > 0 && number < highest_pid_max;
}

// A lock is often free while its queue sleeps, since the thread that was woken has yet to run. Its
// futex word is then zero. Anything else whose word has gone to zero is about to wake its sleepers,
// so mistaking it for a lock does no harm.

bool is_mutex(const mutex_fields& mutex) noexcept {
  const int kind = mutex.__kind & ~never_elided;
  const bool is_recursive = kind == PTHREAD_MUTEX_RECURSIVE;
  const bool is_adaptive = kind == PTHREAD_MUTEX_ADAPTIVE_NP;
  const bool is_plain = kind == PTHREAD_MUTEX_NORMAL || kind == PTHREAD_MUTEX_ERRORCHECK;
  if (!is_adaptive && (mutex.__spins != 0 || !(is_plain || is_recursive))) {
    return false;
  }
  if (mutex.__lock == mutex_free) {
    return mutex.__owner == 0 && mutex.__count == 0;
  }
  // A thread that takes the mutex ahead of its sleepers leaves it marked as uncontended.
  return (mutex.__lock == mutex_contended || mutex.__lock == mutex_taken) &&
         could_be_thread_id(mutex.__owner) && mutex.__nusers != 0 &&
         (mutex.__count != 0) == is_recursive;
}

/// What holds of a private read-write lock in every state.
bool is_consistent_rwlock(const rwlock_fields& lock) noexcept {
  return lock.__pad3 == 0 && lock.__pad4 == 0 && lock.__shared == 0 &&
         lock.__flags <= PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP &&
         (lock.__writers == 0 || lock.__flags != PTHREAD_RWLOCK_PREFER_READER_NP) &&
         (lock.__wrphase_futex & ~has_sleepers) == (lock.__readers & in_write_phase);
}

/// Whether a writer holds it, has been handed it, or is next after its readers.
bool is_claimed_rwlock(const rwlock_fields& lock) noexcept {
  if (!is_consistent_rwlock(lock) || (lock.__readers & claimed_by_writer) == 0 ||
      (lock.__writers_futex & ~has_sleepers) != flag_is_set) {
    return false;
  }
  if ((lock.__readers & in_write_phase) != 0) {
    return lock.__cur_writer == 0 || could_be_thread_id(lock.__cur_writer);
  }
  return lock.__readers >= one_reader && lock.__cur_writer == 0;
}

bool is_claimed_or_released_rwlock(const rwlock_fields& lock) noexcept {
  return lock.__writers_futex == 0 ? is_consistent_rwlock(lock) && lock.__cur_writer == 0
                                   : is_claimed_rwlock(lock);
}

template <class Fields>
std::optional<std::uintptr_t> confirm_lock(std::uintptr_t address, memory_reader read,
                                           bool (*is_lock)(const Fields&)) noexcept {
  // The fields of a busy lock disagree for a moment whenever it changes hands.
  constexpr int most_looks = 2;
  if (address % alignof(Fields) != 0) {
    return std::nullopt;
  }
  Fields copy{};
  for (int look = 0;
       look < most_looks && read(address, std::as_writable_bytes(std::span(&copy, 1))); ++look) {
    if (is_lock(copy)) {
      return address;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::uintptr_t> find_awaited_lock(const futex_call& call,
                                                memory_reader read) noexcept {
  if (call.has_timeout) {
    return std::nullopt;
  }
  if (call.operation == FUTEX_WAIT_PRIVATE && call.expected == mutex_contended) {
    return confirm_lock(call.word - offsetof(mutex_fields, __lock), read, is_mutex);
  }
  if (call.operation != (FUTEX_WAIT_BITSET_PRIVATE | FUTEX_CLOCK_REALTIME) ||
      (call.expected & ~flag_is_set) != has_sleepers) {
    return std::nullopt;
  }
  // Readers and the first writer wait for a change of phase. Later writers wait for that writer.
  const std::optional<std::uintptr_t> lock =
      confirm_lock(call.word - offsetof(rwlock_fields, __wrphase_futex), read, is_claimed_rwlock);
  if (lock || (call.expected & flag_is_set) == 0) {
    return lock;
  }
  return confirm_lock(call.word - offsetof(rwlock_fields, __writers_futex), read,
                      is_claimed_or_released_rwlock);
}

}  // namespace tine::detail::platform

#endif
