#include <stdexcept>
#include <utility>

#include <tine/compat/Semaphore.hpp>
#include <tine/compat/exceptions.hpp>

namespace tine::compat {
namespace {

int checked_permits(int permits) {
  if (permits < 0) {
    throw IllegalArgumentException("tine: the number of permits is negative");
  }
  return permits;
}

}  // namespace

bool Semaphore::take(int permits, detail::patience allowed, bool is_fair) {
  checked_permits(permits);
  detail::wait_guard guard(lock_, allowed);
  if (!guard.await(lock_.lines[0], is_fair, [&] { return permits_ >= permits; })) {
    return false;
  }
  permits_ -= permits;
  return true;
}

void Semaphore::add(int change) {
  const detail::wait_guard guard(lock_);
  int sum = 0;
  if (__builtin_add_overflow(permits_, change, &sum)) {
    throw std::overflow_error("tine: a semaphore's count of permits would not fit in an int");
  }
  permits_ = sum;
}

void Semaphore::release(int permits) { add(checked_permits(permits)); }

void Semaphore::reducePermits(int reduction) { add(-checked_permits(reduction)); }

int Semaphore::drainPermits() {
  const detail::wait_guard guard(lock_);
  return std::exchange(permits_, 0);
}

int Semaphore::availablePermits() const {
  const detail::wait_guard guard(lock_);
  return permits_;
}

int Semaphore::getQueueLength() const {
  const detail::wait_guard guard(lock_);
  return lock_.lines[0].length();
}

}  // namespace tine::compat
