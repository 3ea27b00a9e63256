#pragma once

#include "threads/thread_lock.hpp"
#include "threads/worker.hpp"

namespace tine::detail {

enum class dispatch { sent, at_max_threads, refused };

/// Decides whether queued work needs one more thread, and finds one.
class waker {
 public:
  explicit waker(thread_set& set) noexcept : set_(set) {}

  /// Restores thread_set's invariant.
  void respond(thread_lock& held) noexcept;

  /// The same, for one who does not hold the mutex, and knows that work is queued.
  void announce() noexcept;

  /// Wakes an idle thread, or else starts one.
  dispatch add_runner(thread_lock& held, call_assignment assignment) noexcept;

  /// Sets one more thread running, room or no room.
  bool add_extra_runner() noexcept;

  /// Tries again to get a thread for the work that is queued.
  void retry() noexcept;

  /// False if enough others are searching already.
  bool try_start_searching() noexcept;
  void stop_searching() noexcept;

 private:
  thread_set& set_;
};

}  // namespace tine::detail
