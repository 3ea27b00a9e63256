// In place of what libstdc++ and the C library do behind a mutex, a condition variable, a
// std::future and the clock. The linker keeps these names inside the code under test.

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <ctime>
#include <future>
#include <mutex>

#include <pthread.h>
#include <sched.h>

#include "checker/model.hpp"

namespace {

namespace model = tine::model;

/// A new mutex or condition variable begins with a zero word.
std::atomic<std::uint32_t>& first_word_of(void* object) {
  return *static_cast<std::atomic<std::uint32_t>*>(object);
}

/// The word counts the notifications. Relaxed: the mutex does the ordering.
bool await_notification(pthread_cond_t* condition, pthread_mutex_t* mutex,
                        model::time_point deadline) {
  const std::uint32_t seen = first_word_of(condition).fetch_add(0, std::memory_order_relaxed);
  pthread_mutex_unlock(mutex);
  const bool in_time = model::departs() || model::sleep_on(condition, seen, deadline);
  pthread_mutex_lock(mutex);
  return in_time;
}

void notify(pthread_cond_t* condition, void (*wake)(const void*) noexcept) {
  first_word_of(condition).fetch_add(1, std::memory_order_relaxed);
  wake(condition);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-identifier-naming)
extern "C" {

/// Otherwise std::shared_ptr would count without atomics, since there is only one real thread.
char __libc_single_threaded = 0;

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  // Acquire: pairs with the release in pthread_mutex_unlock().
  while (first_word_of(mutex).exchange(1, std::memory_order_acquire) != 0) {
    model::sleep_on(mutex, 1, model::never);
  }
  return 0;
}

int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  first_word_of(mutex).store(0, std::memory_order_release);
  model::wake_all(mutex);
  return 0;
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t /*clock*/,
                           const timespec* until) {
  const model::time_point deadline(std::chrono::seconds(until->tv_sec) +
                                   std::chrono::nanoseconds(until->tv_nsec));
  if (until->tv_sec <= 0) {
    model::fail("a deadline has overflowed");
  }
  return await_notification(condition, mutex, model::never_if_endless(deadline)) ? 0 : ETIMEDOUT;
}

/// What a libstdc++ for glibc before 2.30 calls instead.
int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                           const timespec* until) {
  return pthread_cond_clockwait(condition, mutex, CLOCK_REALTIME, until);
}

int sched_yield() noexcept {
  model::yield();
  return 0;
}

int clock_gettime(clockid_t /*clock*/, timespec* reading) noexcept {
  const std::chrono::nanoseconds now = model::now().time_since_epoch();
  *reading = {now / std::chrono::seconds(1), (now % std::chrono::seconds(1)).count()};
  return 0;
}

}  // extern "C"

std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept {
  return model::now();
}

std::chrono::system_clock::time_point std::chrono::system_clock::now() noexcept {
  return time_point(model::now().time_since_epoch());
}

void std::condition_variable::wait(std::unique_lock<std::mutex>& lock) {
  await_notification(native_handle(), lock.mutex()->native_handle(), model::never);
}

void std::condition_variable::notify_one() noexcept { notify(native_handle(), model::wake_one); }
void std::condition_variable::notify_all() noexcept { notify(native_handle(), model::wake_all); }

bool std::__atomic_futex_unsigned_base::_M_futex_wait_until(unsigned* word, unsigned expected,
                                                            bool has_timeout,
                                                            std::chrono::seconds /*whole*/,
                                                            std::chrono::nanoseconds /*rest*/) {
  if (has_timeout) {
    model::fail("a wait on the system clock is not modelled");
  }
  return model::sleep_on(word, expected, model::never);
}

void std::__atomic_futex_unsigned_base::_M_futex_notify_all(unsigned* word) {
  model::wake_all(word);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-identifier-naming)
