#pragma once

#include "threads/thread_lock.hpp"
#include "threads/worker.hpp"

namespace tine::detail {

/// Keeps a non-stealing executor from hanging when all its threads wait for its own queued tasks.
class own_task_waits {
 public:
  explicit own_task_waits(thread_set& set) noexcept : set_(set) {}

  /// Sleeps, as a blocked worker, until `awaited` has ended. Returns false early if every thread
  /// waits like this, so that the caller must run `awaited` itself.
  bool await(worker& self, task& awaited) noexcept;

 private:
  void break_deadlock(const thread_lock& held) noexcept;

  thread_set& set_;
  int waiting_ = 0;
};

}  // namespace tine::detail
