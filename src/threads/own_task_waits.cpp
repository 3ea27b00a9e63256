#include "threads/own_task_waits.hpp"

#include "sync/completion_wait.hpp"
#include "threads/thread_set.hpp"

namespace tine::detail {

bool own_task_waits::await(worker& self, task& awaited) noexcept {
  {
    const thread_lock held(set_);
    self.awaited = &awaited;
    ++waiting_;
    break_deadlock(held);
  }
  // A nudge is spent once the task is claimed, whoever claimed it.
  sleep_until(awaited.state, awaited.state.is_claimed() ? completion::done
                                                        : completion::done | completion::nudged);
  const thread_lock held(set_);
  self.awaited = nullptr;
  --waiting_;
  return awaited.state.is_done();
}

void own_task_waits::break_deadlock(const thread_lock& held) noexcept {
  if (waiting_ < set_.config().max_threads) {
    return;
  }
  task* unstarted = nullptr;
  for (const worker& record : set_.records.all(held)) {
    if (record.awaited == nullptr) {
      continue;
    }
    if (record.awaited->state.is_done()) {
      return;  // That thread is about to move on.
    }
    if (record.awaited->kind == task_kind::submitted && !record.awaited->state.is_claimed()) {
      unstarted = record.awaited;
    }
  }
  if (unstarted != nullptr) {
    nudge(unstarted->state);
  }
}

}  // namespace tine::detail
