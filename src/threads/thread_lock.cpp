#include "threads/thread_lock.hpp"

#include <utility>

#include <absl/cleanup/cleanup.h>

#include <tine/detail/timeout.hpp>

#include "sync/simulator.hpp"
#include "threads/thread_set.hpp"

namespace tine::detail {

thread_lock::thread_lock(thread_set& locked) noexcept : set_(locked), guard_(locked.mutex.mutex_) {}

bool thread_lock::release() noexcept {
  if (!guard_) {
    return true;
  }
  guard_.unlock();
  if (sleeper_ != nullptr) {
    sleeper_->unpark();
    submission_sampler.forget_old_burst(clock::now());  // Here, where the clock costs little more.
  }
  const bool has_started = unstarted_ == nullptr || set_.launcher.finish_start(*unstarted_);
  if (last_sleeper_ != nullptr) {
    last_sleeper_->unpark();
  }
  return has_started;
}

void thread_lock::unpark_later(parker& sleeper) noexcept {
  if (parker* earlier = std::exchange(sleeper_, &sleeper)) {
    earlier->unpark();
  }
}

bool thread_lock::start_later(worker& record) noexcept {
  if (unstarted_ != nullptr) {
    return false;
  }
  unstarted_ = &record;
  return true;
}

bool thread_lock::wait_until(clock::time_point deadline, absl::FunctionRef<bool()> is_over) {
  if (set_.config().is_simulated && is_simulating()) {
    guard_.unlock();
    const absl::Cleanup relock = [this] { guard_.lock(); };
    return this_simulator->wait_until(deadline, if_stuck::throws, [&] {
      const std::lock_guard lock(set_.mutex.mutex_);
      return is_over();
    });
  }
  if (deadline == no_deadline) {
    set_.mutex.changed_.wait(guard_, is_over);
    return true;
  }
  return set_.mutex.changed_.wait_until(guard_, within_reach(deadline), is_over);
}

void thread_lock::notify_waiters() const noexcept { set_.mutex.changed_.notify_all(); }

}  // namespace tine::detail
