#pragma once

#include <memory>

#include <tine/detail/task.hpp>

namespace tine::detail {

struct task_releaser {
  void operator()(task* held) const noexcept { held->release(); }
};

/// One reference to a task.
using task_ref = std::unique_ptr<task, task_releaser>;

}  // namespace tine::detail
