#pragma once

#include "threads/thread_lock.hpp"
#include "threads/worker.hpp"

namespace tine::detail {

class poller;

/// Lets workers into a scheduler's poller, and calls them back out.
///
/// A poller that nobody waits in may have completions, so it counts as queued work. thread_set's
/// invariant then covers it: a thread is on its way there, or the pool is full and its workers poll
/// between tasks. A waiter that leaves calls respond(), as one who queues work does.
///
/// The waiter is idle, but the poller may call a handler on it at any time, and gives no notice. So
/// the last free place among the running threads is the waiter's, and respond() recalls it to that
/// place as a running worker and never as a searcher: if it is in a handler, it is like any other
/// worker in a task.
class poller_door {
 public:
  explicit poller_door(thread_set& set) noexcept : set_(set) {}

  void attach(poller& source);
  void detach(const poller& source) noexcept;
  void close(const thread_lock& held) noexcept;

  /// Each returns null if the worker is not to enter the poller, and otherwise needs end_polling().
  /// After begin_waiting() the worker is neither running nor searching.
  poller* begin_polling() noexcept;
  poller* begin_waiting(worker& self, bool searching) noexcept;
  void end_polling(bool is_exhausted) noexcept;

  /// Makes the poller's waiter, if that is what this worker is, an ordinary running one.
  void resume(worker& self) noexcept {
    if (TINE_UNLIKELY(self.owns_poller)) {
      release(self);
    }
  }

  [[nodiscard]] bool has_idle_waiter(const thread_lock& held) const noexcept;

  /// False if there is no idle waiter.
  bool recall_waiter(const thread_lock& held) noexcept;

 private:
  void release(worker& self) noexcept;

  thread_set& set_;
};

}  // namespace tine::detail
