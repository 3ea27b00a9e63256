#pragma once

#include <condition_variable>
#include <mutex>

#include <absl/functional/function_ref.h>

#include "sync/parker.hpp"

namespace tine::detail {

class thread_set;
struct worker;

/// The one mutex of a thread_set's parts.
class thread_mutex {
 private:
  friend class thread_lock;

  std::mutex mutex_;
  std::condition_variable changed_;
};

/// Holds a thread_set's mutex. Functions that need it held take one of these.
///
/// Threads are woken and started after unlocking, so that nobody queues for the mutex behind a
/// system call, and a woken thread that preempts its waker does not find it taken.
class thread_lock {
 public:
  explicit thread_lock(thread_set& locked) noexcept;
  thread_lock(const thread_lock&) = delete;
  thread_lock& operator=(const thread_lock&) = delete;
  ~thread_lock() { release(); }

  /// False if the system refused the thread that was to be started.
  bool release() noexcept;

  void unpark_later(parker& sleeper) noexcept;
  /// For one whose waking is not urgent.
  void unpark_last(parker& sleeper) noexcept { last_sleeper_ = &sleeper; }
  /// False if it has one to start already.
  bool start_later(worker& record) noexcept;

  /// False if the deadline passes first.
  bool wait_until(clock::time_point deadline, absl::FunctionRef<bool()> is_over);
  void notify_waiters() const noexcept;

 private:
  thread_set& set_;
  std::unique_lock<std::mutex> guard_;
  parker* sleeper_ = nullptr;
  parker* last_sleeper_ = nullptr;
  worker* unstarted_ = nullptr;
};

}  // namespace tine::detail
