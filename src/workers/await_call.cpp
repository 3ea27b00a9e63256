#include "workers/await_call.hpp"

#include <memory>

#include <tine/managed_block.hpp>

#include "forkjoin/forks.hpp"
#include "platform/fp_mode.hpp"
#include "scheduler/run_claimed.hpp"
#include "scheduler/scheduler.hpp"
#include "scheduler/scheduler_index.hpp"
#include "sync/completion_wait.hpp"
#include "sync/spin_wait.hpp"

namespace tine::detail {
namespace {

bool may_run_here(const call& awaited) noexcept {
  return awaited.may_run_on_waiter && platform::stack_has_room();
}

/// False if the call has not ended, and the monitor has asked this thread to run it.
bool sleep_until_ended_or_asked(call& awaited) noexcept {
  sleep_until(awaited.state, completion::done | (may_run_here(awaited) ? completion::nudged : 0));
  return awaited.state.is_done();
}

/// Returns when the call has ended. `self` is null unless this thread works for `pool`.
void run_or_await(scheduler& pool, worker* self, call& awaited) {
  if (!awaited.state.try_claim()) {
    const blocking_scope blocked;
    sleep_until(awaited.state, completion::done);
    return;
  }
  pool.note_stale_entry(awaited);
  if (self != nullptr) {
    const frame_scope nobodys_descendant(*self, nullptr, nullptr, awaited.mode());
    self->meter.run_nested([&] { pool.run_claimed(awaited, self); });
  } else {
    const platform::fp_mode_scope callers_mode(awaited.mode());
    pool.run_claimed(awaited, nullptr);
  }
}

/// False if the call is left for this thread to run.
bool lend_place_and_wait(worker& self, call& awaited) noexcept {
  thread_set& threads = self.scheduler.threads;
  // A worker that is searching takes the call sooner than another could wake.
  spin_wait().until(
      [&] { return awaited.state.is_claimed() || threads.count.read().searching() == 0; });
  worker* lender = nullptr;
  if (!awaited.state.is_claimed()) {
    threads.polling.resume(self);
    lender = self.doing == activity::running ? &self : nullptr;
    self.has_lent_place_for = &awaited;
    const dispatch outcome = threads.calls.send({.awaited = &awaited, .lender = lender});
    if ((outcome == dispatch::refused ||
         (outcome != dispatch::sent && awaited.was_denied_a_thread)) &&
        may_run_here(awaited)) {
      return false;
    }
  }
  bool has_ended = false;
  {
    const blocking_scope blocked;
    // The thread that was sent may need this very CPU.
    has_ended = (awaited.state.is_claimed() && spin_until_done(awaited.state)) ||
                sleep_until_ended_or_asked(awaited);
  }
  if (lender != nullptr) {
    threads.calls.reclaim_place(self);
  }
  return has_ended;
}

void await_from_outside(call& awaited) {
  std::shared_ptr<scheduler> pool;
  {
    const blocking_scope blocked;
    if (spin_until_done(awaited.state)) {
      return;
    }
    pool = awaited.state.is_claimed() ? nullptr : find_scheduler(awaited.scheduler_id);
    if (pool == nullptr || !pool->config().stealing) {
      sleep_until(awaited.state, completion::done);
      return;
    }
    // This thread is about to leave its CPU, which the one that it sends can then have.
    const bool is_refused = pool->threads.count.read().searching() == 0 &&
                            pool->threads.calls.send({.awaited = &awaited}) == dispatch::refused;
    if (!(is_refused && may_run_here(awaited)) && sleep_until_ended_or_asked(awaited)) {
      return;
    }
  }
  run_or_await(*pool, nullptr, awaited);
}

}  // namespace

bool find_thread_now(call& launched) noexcept {
  const std::shared_ptr<scheduler> pool = find_scheduler(launched.scheduler_id);
  if (pool == nullptr || !pool->config().stealing || launched.state.is_claimed()) {
    return true;
  }
  // A call that waits for this one keeps its own thread, so the two cannot share one.
  const worker* self = own_worker_of(launched.scheduler_id);
  call_threads& calls = pool->threads.calls;
  launched.was_denied_a_thread = self != nullptr && self->is_in_call()
                                     ? calls.send({.awaited = &launched}) != dispatch::sent
                                     : calls.ensure_a_thread() == dispatch::refused;
  return !launched.was_denied_a_thread;
}

bool await_call(call& awaited) {
  worker* self = own_worker_of(awaited.scheduler_id);
  if (self == nullptr) {
    await_from_outside(awaited);
  } else if (self->scheduler.config().stealing) {
    if (!lend_place_and_wait(*self, awaited)) {
      run_or_await(self->scheduler, self, awaited);
    }
    drop_claimed_entries(*self, awaited);
  }
  return self == nullptr || self->scheduler.config().stealing;
}

}  // namespace tine::detail
