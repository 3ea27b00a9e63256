#pragma once

#include <cstddef>
#include <memory>

#include <tine/executor.hpp>

#include "scheduler/scheduler.hpp"

namespace tine::detail {

/// What the layers above may do with an executor, and users may not.
struct executor_access {
  /// Throws only std::bad_alloc, and only in the child of a fork() or in a simulation.
  static scheduler& scheduler_of(const executor& target) {
    return target.scheduler_->for_this_thread();
  }
  /// As that, but never a simulation's twin.
  static scheduler& real_scheduler_of(const executor& target) {
    return target.scheduler_->in_this_process();
  }
  static executor_kind kind_of(const executor& target) noexcept { return target.kind_; }
  static const executor_options& options_of(const executor& target) noexcept {
    return *target.options_;
  }
};

/// What executor::shutdown_now() does.
std::size_t stop_now(scheduler& stopped) noexcept;

std::shared_ptr<executor> make_executor(executor_kind kind, const executor_options& options);

}  // namespace tine::detail
