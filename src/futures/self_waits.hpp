#pragma once

#include <tine/detail/running_task.hpp>

namespace tine::detail {

/// While it lives, this thread runs the coroutine whose result goes to a future.
///
/// Unlike a running_task it may outlast that future, since another thread can resume and end the
/// coroutine before this one has returned from it. So it only ever compares the address.
class running_coroutine {
 public:
  /// `result` is null if nobody can wait for it.
  explicit running_coroutine(const task* result) noexcept;
  ~running_coroutine();
  running_coroutine(const running_coroutine&) = delete;
  running_coroutine& operator=(const running_coroutine&) = delete;

  static const task* innermost_result() noexcept;
  static bool is_any(const task& result) noexcept;

  /// Call when the coroutine has ended, before the address of `result` can be used again.
  static void forget(const task& result) noexcept;

 private:
  static running_coroutine* find(const task& result) noexcept;

  const task* result_;
  running_coroutine* const outer_;
};

/// Whether this thread is in a task that the executor counts as unfinished. It need not be one of
/// that executor's threads: see when_full::run_in_caller.
bool is_in_task_of(executor_id wanted) noexcept;

}  // namespace tine::detail
