#pragma once

#include <memory>

#include <tine/detail/task.hpp>

namespace tine::detail {

struct task_releaser {
  void operator()(task* held) const noexcept { held->release(); }
};

/// One reference to a task.
using task_ref = std::unique_ptr<task, task_releaser>;

inline task_ref share(task& held) noexcept {
  held.retain();
  return task_ref(&held);
}

/// Ends a new task whose maker is about to be told of its refusal, and drops one reference to it.
inline void drop_refused(task& work) noexcept {
  work.cancel(nullptr);
  work.state.finish();
  work.release();
}

}  // namespace tine::detail
