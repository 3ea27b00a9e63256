#pragma once

#include <tine/compat/detail/adapter.hpp>

namespace tine::compat::detail {

/// A task as the target of a Runnable, where task_behind() can find it.
struct task_call {
  void operator()() const { task->run_as_runnable(); }

  Ref<adapter> task;
};

}  // namespace tine::compat::detail
