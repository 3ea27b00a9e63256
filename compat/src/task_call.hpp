#pragma once

#include <tine/compat/detail/adapter.hpp>

namespace tine::compat::detail {

/// A task as the target of a Runnable, where task_behind() can find it.
struct task_call : core::pooled<task_call> {
  explicit task_call(Ref<adapter> called) noexcept : task(std::move(called)) {}

  void operator()() const {
    only_cancels ? static_cast<void>(task->cancel(false)) : task->run_as_runnable();
  }

  Ref<adapter> task;
  bool only_cancels = false;  ///< A scheduled pool has been stopped, and has handed it back.
};

}  // namespace tine::compat::detail
