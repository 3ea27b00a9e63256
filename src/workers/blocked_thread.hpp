#pragma once

#include <tine/detail/noted_wait.hpp>
#include <tine/detail/running_task.hpp>

#include "scheduler/labels.hpp"
#include "scheduler/lock_holders.hpp"
#include "scheduler/scheduler.hpp"
#include "waits/wait_table.hpp"

namespace tine::detail {

/// While it lives, a dump shows this thread as waiting for a task.
struct blocked_thread : noted_wait {
  explicit blocked_thread(const task& awaited_task) noexcept {
    is_thread = true;
    awaited = &awaited_task;
    place = record != nullptr ? record->scheduler.id : executor_id::none;
    label = own_label.get();
    lock_holder = current_lock_holder();
    list_wait(*this);
  }
  ~blocked_thread() { unlist_wait(*this); }
  blocked_thread(const blocked_thread&) = delete;
  blocked_thread& operator=(const blocked_thread&) = delete;

  const worker* const record = this_worker;
  const running_task* const tasks = innermost_running_task;
  const void* const coroutine = innermost_coroutines_future();
  const saved_label own_label = save_label();
};

}  // namespace tine::detail
