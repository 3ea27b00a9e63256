#pragma once

#include <tine/compat/detail/adapter.hpp>

namespace tine::compat::detail {

/// What a pool attaches to a task that it made for a purpose of its own.
class task_watcher {
 public:
  virtual ~task_watcher() = default;

  /// If not, the task is cancelled instead.
  virtual bool may_start() noexcept { return true; }

  /// If so, a run that returns does not complete the task, and schedule_next_run() follows it.
  [[nodiscard]] virtual bool repeats() const noexcept { return false; }
  virtual void schedule_next_run(adapter& /*task*/) {}

  virtual void on_end(adapter& task) noexcept = 0;
};

}  // namespace tine::compat::detail
