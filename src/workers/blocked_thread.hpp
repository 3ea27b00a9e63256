#pragma once

#include <tine/detail/noted_wait.hpp>
#include <tine/detail/running_task.hpp>

#include "scheduler/scheduler.hpp"
#include "scheduler/work_marks.hpp"
#include "waits/wait_table.hpp"

namespace tine::detail {

/// While it lives, a dump shows this thread as waiting for a task.
struct blocked_thread : noted_wait {
  explicit blocked_thread(const task& awaited_task) noexcept {
    awaited = &awaited_task;
    result = nullptr;
    site = nullptr;
    marks = own_marks.get();
    place = record != nullptr ? record->scheduler.id : executor_id::none;
    is_thread = true;
    list_wait(*this);
  }
  ~blocked_thread() { unlist_wait(*this); }
  blocked_thread(const blocked_thread&) = delete;
  blocked_thread& operator=(const blocked_thread&) = delete;

  const worker* const record = this_worker;
  const running_task* const tasks = innermost_running_task;
  const void* const coroutine = innermost_coroutines_future();
  const saved_marks own_marks = save_marks();
};

}  // namespace tine::detail
