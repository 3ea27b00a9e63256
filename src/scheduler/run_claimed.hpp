#pragma once

// Running a claimed task and counting it. This is inline because a worker's cost for each task
// bounds a burst of posts, and the calls were measured at a tenth of it.

#include <tine/detail/sanitizer.hpp>
#include <tine/detail/unwinding.hpp>

#include "scheduler/scheduler.hpp"

namespace tine::detail {

inline bool is_counted(const task& work) noexcept { return work.kind != task_kind::listed_fork; }

TINE_ALWAYS_INLINE void scheduler::run_claimed(task& work, worker* runner) {
  sanitizer::acquire(&work);
  if (!is_counted(work)) {
    work.run_scheduled();
    return;
  }
  if (TINE_UNLIKELY(threads.lifecycle.current_phase() == phase::cancelling)) {
    withdraw(work, withdrawal::stopped);
    return;
  }
  if (TINE_UNLIKELY(work.has_deadline) && work.is_overdue()) {
    withdraw(work, withdrawal::expired);
    return;
  }
  count_start(work, runner);
  // Also if the task ends the thread.
  const scope_exit end([&]() __attribute__((always_inline)) {
    conclude(work, runner != nullptr ? runner->counts : outsiders_);
  });
  work.run_scheduled();
}

TINE_ALWAYS_INLINE void scheduler::count_start(task& work, worker* runner) noexcept {
  if (runner != nullptr) {
    runner->counts.started.of(work).add_unshared();
    runner->meter.note_delay(work);
  } else {
    outsiders_.started.of(work).add();
  }
  if (work.holds_queue_slot) {
    slots_.give_back();
  }
}

TINE_ALWAYS_INLINE void scheduler::conclude(task& work, task_counts& counts) noexcept {
  counter& ends = counts.completed.of(work);
  if (work.kind == task_kind::posted) {
    ends.add();
  } else if (TINE_UNLIKELY(work.state.is_watched() || work.state.is_abandoned())) {
    settle(work);  // It queues a continuation or destroys a result, which is part of the task.
    ends.add();
  } else if (work.is_call()) {
    ends.add();  // First, so that whoever waits for a task finds it counted.
    settle(work);
  } else {
    counts.settling.add();  // A continuation may still come between the two.
    ends.add();
    settle(work);
    counts.settling.add(-1);
  }
  threads.progress.signal_task_ended();
}

}  // namespace tine::detail
