// Waiting for a task, and announcing any other wait.

#include "workers/waiting.hpp"

#include <chrono>

#include <tine/detail/call.hpp>
#include <tine/detail/shallow_call.hpp>
#include <tine/detail/task.hpp>
#include <tine/managed_block.hpp>
#include <tine/timer_clock.hpp>

#include "forkjoin/forks.hpp"
#include "scheduler/process_end.hpp"
#include "scheduler/run_claimed.hpp"
#include "scheduler/scheduler.hpp"
#include "sync/completion_wait.hpp"
#include "workers/await_call.hpp"
#include "workers/blocked_thread.hpp"

namespace tine::detail {
namespace {

bool try_run_here(worker& self, task& awaited) {
  if (awaited.kind != task_kind::submitted || awaited.state.is_claimed() ||
      !platform::stack_has_room() || !awaited.state.try_claim()) {
    return false;
  }
  drop_claimed_entries(self, awaited);
  const frame_scope nobodys_descendant(self, nullptr, nullptr, awaited.mode());
  self.meter.run_nested([&] { self.scheduler.run_claimed(awaited, &self); });
  return true;
}

/// False if the wait is not over: the task had to be run here, and could not be.
bool await_on_own_executor(worker& self, task& awaited) {
  {
    const blocking_scope blocked;
    if (self.scheduler.threads.own_waits.await(self, awaited)) {
      return true;
    }
  }
  return try_run_here(self, awaited);
}

bool block_until(task& awaited, clock::time_point deadline) {
  const blocking_scope blocked;
  if (is_simulating()) {
    return this_simulator->wait_until(deadline, if_stuck::throws,
                                      [&] { return awaited.state.is_done(); });
  }
  return spin_until_done(awaited.state) || sleep_until(awaited.state, completion::done, deadline);
}

/// The record that this thread has borrowed for a join, if it has.
worker* this_guest() noexcept {
  auto* forker = static_cast<worker*>(this_fork_context);
  return forker != this_worker ? forker : nullptr;
}

/// Not so for a profile's record.
bool has_a_place(const worker& guest) noexcept {
  return guest.is_guest() && !guest.scheduler.is_left_in_parent();
}

}  // namespace

void expect_timed_wait(const task& awaited) noexcept {
  if (is_simulating()) {  // The wait is the standard library's, so it takes only real time.
    this_simulator->wait_until(timer_now(), if_stuck::stays,
                               [&] { return awaited.state.is_done(); });
    return;
  }
  // Nothing tells when the wait ends, and no monitor watches such a worker. So it gives up its
  // place until its task ends, if the call might otherwise never get one.
  worker* self = own_worker_of(awaited.scheduler_id);
  if (self != nullptr && !self->scheduler.config().stealing && !awaited.state.is_claimed()) {
    self->scheduler.threads.places.rescue(*self);
  }
}

bool is_left_in_parent(const task& accepted) noexcept {
  return accepted.generation != process_generation;
}

void wait(task& awaited) {
  if (is_left_in_parent(awaited)) {
    throw_left_in_parent();
  }
  make_postponed_calls();
  note_use_during_exit();
  if (is_simulating()) {
    wait_in_simulation(awaited, if_stuck::throws);
    return;
  }
  worker* self = own_worker_of(awaited.scheduler_id);
  const bool is_stealing = self != nullptr && self->scheduler.config().stealing;
  if (is_stealing && try_run_here(*self, awaited)) {
    return;
  }
  const blocked_thread noted(awaited);
  const bool has_ended = (awaited.is_call() && await_call(static_cast<call&>(awaited))) ||
                         (self != nullptr && !is_stealing && await_on_own_executor(*self, awaited));
  if (!has_ended) {
    block_until(awaited, no_deadline);
  }
}

void wait_in_simulation(task& awaited, if_stuck rule) {
  worker* self = own_worker_of(awaited.scheduler_id);
  const auto could_run_here = [&] {
    return self != nullptr && awaited.kind == task_kind::submitted && !awaited.state.is_claimed() &&
           (self->scheduler.config().stealing ||
            this_simulator->is_at_max_threads(self->scheduler));
  };
  for (bool may_run_here = platform::stack_has_room(); !awaited.state.is_done();) {
    {
      const blocked_thread noted(awaited);
      const blocking_scope blocked;
      this_simulator->wait_until(no_deadline, rule, [&] {
        return awaited.state.is_done() || (may_run_here && could_run_here());
      });
    }
    may_run_here = !awaited.state.is_done() && try_run_here(*self, awaited);
  }
}

bool wait_for(task& awaited, std::chrono::nanoseconds timeout) {
  if (is_left_in_parent(awaited)) {
    throw_left_in_parent();
  }
  make_postponed_calls();
  if (timeout.count() <= 0 && !is_simulating()) {  // There, a poll lets other work run.
    return awaited.state.is_done();
  }
  const blocked_thread noted(awaited);
  return block_until(awaited, timer_now() + timeout);
}

blocking_scope::blocking_scope() noexcept : blocked_(this_worker) {
  if (fork_context* forker = this_fork_context) {
    forker->stop_hiding();
  }
  if (worker* guest = this_guest()) {
    guest->meter.begin_block();
    if (guest->guests_blocking_scopes++ == 0 && has_a_place(*guest)) {
      guest->scheduler.threads.places.begin_block(*guest);
    }
  }
  // Relaxed: only this thread sets or clears activity::blocked.
  if (blocked_ == nullptr || blocked_->doing.load(std::memory_order_relaxed) == activity::blocked) {
    blocked_ = nullptr;
  } else {
    blocked_->scheduler.threads.places.begin_block(*blocked_);
    blocked_->meter.begin_block();
  }
}

blocking_scope::~blocking_scope() {
  if (worker* guest = this_guest()) {
    guest->meter.end_block();
    if (--guest->guests_blocking_scopes == 0 && has_a_place(*guest)) {
      guest->scheduler.threads.places.end_block(*guest);
    }
  }
  if (blocked_ != nullptr && !blocked_->scheduler.is_left_in_parent()) {
    blocked_->meter.end_block();
    blocked_->scheduler.threads.places.end_block(*blocked_);
  }
}

}  // namespace tine::detail
