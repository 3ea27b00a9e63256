#pragma once

#include <cstddef>
#include <vector>

#include "threads/thread_lock.hpp"
#include "threads/worker.hpp"

namespace tine::detail {

/// The parked threads. The newest is woken first, so that the oldest reach their keep_alive.
class idle_stack {
 public:
  explicit idle_stack(thread_set& set) noexcept : set_(set) {}

  /// Returns true when the thread is to search again, and false when it is to end.
  bool park(worker& self, bool searching) noexcept;

  /// Null if there is none. The caller unparks it.
  worker* take_newest(const thread_lock& held) noexcept;

  /// Tells parked threads to end, until the scheduler has only `kept` threads.
  void dismiss(thread_lock& held, int kept) noexcept;

  /// With the one that waits in the poller.
  [[nodiscard]] int count(const thread_lock& held) const noexcept;

  void reserve(const thread_lock& /*held*/, std::size_t threads) { parked_.reserve(threads); }

 private:
  bool try_retire(const thread_lock& held, worker& self) noexcept;

  thread_set& set_;
  std::vector<worker*> parked_;
};

}  // namespace tine::detail
