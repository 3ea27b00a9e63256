#include "pool_state.hpp"

#include <chrono>
#include <stdexcept>
#include <utility>

#include <absl/cleanup/cleanup.h>

#include <tine/managed_block.hpp>
#include <tine/registry.hpp>

#include "current_thread.hpp"
#include "local_queue.hpp"
#include "waiting_room.hpp"

namespace tine::compat::detail {
namespace {

pool_state& state_for(core::pool_handle pool, bool is_common) {
  core::pool_extension* known = pool.extension();
  if (known == nullptr) {
    pool_rules rules;
    rules.is_common = is_common;
    known = &pool.attach(std::make_unique<pool_state>(pool, std::move(rules)));
  }
  return static_cast<pool_state&>(*known);
}

bool is_worker_of_compute() {
  try {
    return current_executor() == &registry().get(compute);
  } catch (const std::invalid_argument&) {
    return false;  // Its environment variables are bad, so it has no workers.
  }
}

}  // namespace

pool_state::pool_state(core::pool_handle pool, pool_rules chosen)
    : handle(pool),
      rules(std::move(chosen)),
      view_(access::make_view(*this)),
      facade_(view_.get()),
      name(rules.is_common ? "ForkJoinPool.commonPool" : stats().name),
      submissions(pool),
      delays(*this, pool, name) {}

pool_state& pool_state::common() {
  return state_for(core::pool_handle(registry().get(compute)), true);
}

pool_state* pool_state::of_this_worker() {
  if (core::this_compat_lane == nullptr) {
    return nullptr;
  }
  const core::pool_handle pool = core::pool_handle::of_this_thread();
  return &state_for(pool, pool.extension() == nullptr && is_worker_of_compute());
}

std::string pool_state::next_worker_name() {
  return name + "-worker-" + std::to_string(++workers_named_);
}

void pool_state::reject() const {
  throw RejectedExecutionException("tine: " + name + " refused a task: " +
                                   (handle.is_left_in_parent()
                                        ? "its threads stayed in the parent of a fork()"
                                        : "it has been shut down"));
}

void pool_state::submit(any_task& task, bool despite_shutdown) {
  if (handle.is_left_in_parent()) {
    reject();
  }
  const auto alive = share();  // The task may have the pool destroyed before this returns.
  submission_list::terms offered{.despite_closing = despite_shutdown, .has_thread = false};
  Throwable from_factory;
  try {
    offered.has_thread =
        !has_own_factory() || ((despite_shutdown || !submissions.is_closed()) && can_have_thread());
  } catch (...) {
    from_factory = std::current_exception();
  }
  if (!submissions.add(task, offered)) {
    reject();
  }
  tell_helpers();  // The pool may have been sent no summons.
  if (from_factory) {
    std::rethrow_exception(from_factory);
  }
}

task_ref pool_state::take_any() noexcept {
  task_ref submitted = submissions.take_oldest();
  return submitted ? std::move(submitted) : access::adopt(handle.steal_compat_fork());
}

void pool_state::answer_summons() {
  if (const task_ref oldest = submissions.redeem_summons()) {
    access::execute(*oldest);
  }
}

void pool_state::cancel_summons() noexcept {
  if (const task_ref oldest = submissions.redeem_summons()) {
    cancel_quietly(*oldest);
  }
}

void pool_state::before_parking() noexcept {
  if (Thread* self = current_thread_if_known(); self != nullptr && self->isInterrupted()) {
    access::clear_interrupt(*self);
  }
}

bool pool_state::has_queued_tasks() const noexcept {
  return submissions.size() > 0 || handle.count_compat_forks() > 0;
}

bool pool_state::is_quiescent() const {
  const executor_stats now = stats();
  return now.idle_threads == now.threads && !has_queued_tasks();
}

/// A blocked worker counts as at rest here, since it may be joining the caller's own task.
bool pool_state::are_other_workers_at_rest() const {
  return active_workers(stats()) <= quiescing_workers_ && !has_queued_tasks();
}

bool pool_state::help_quiesce(clock::time_point deadline, bool interruptible) {
  const bool is_own = has_this_worker();
  Thread& self = current_thread();
  const int as_worker = is_own ? 1 : 0;
  ++helpers_;
  const absl::Cleanup leave = [this] { --helpers_; };
  const auto take_next = [&] {
    const task_ref local = is_own ? take_next_local() : nullptr;
    return local ? local : take_any();
  };
  while (!interruptible || !self.isInterrupted()) {
    const task_ref next = take_next();
    if (next) {
      access::execute(*next);
    }
    if (next && clock::now() < deadline) {
      continue;
    }
    const std::uint64_t seen = changes_;
    handle.listen();
    quiescing_workers_ += as_worker;
    const bool is_quiet = is_own ? are_other_workers_at_rest() : is_quiescent();
    const bool is_over = is_quiet || clock::now() >= deadline;
    if (!is_over && !has_queued_tasks()) {
      // Lowered meanwhile, or the room would let this thread straight out.
      const bool owes_interrupt = !interruptible && Thread::interrupted();
      await_change(seen, deadline);
      if (owes_interrupt) {
        self.interrupt();
      }
    }
    quiescing_workers_ -= as_worker;
    if (is_over) {
      return is_quiet;
    }
  }
  return false;
}

bool pool_state::await_change(std::uint64_t changes_seen, clock::time_point deadline) {
  return sleep_in_room(
      this, [&] { return changes_ != changes_seen; }, deadline);
}

void pool_state::on_change() noexcept {
  ++changes_;
  wake_room(this);
}

void pool_state::shut_down() {
  submissions.close();
  try {
    if (submissions.lacks_summonses() && can_have_thread()) {
      submissions.summon_for_all();
    }
  } catch (...) {
    core::report_lost_exception(std::current_exception());
  }
  delays.close();  // Shuts the native pool down, once nothing is left to fire.
}

void pool_state::on_shutdown(bool cancelling) noexcept {
  submissions.close();
  delays.keep_when_closed(false);
  delays.close();
  while (const task_ref doomed = cancelling ? take_any() : submissions.take_unsummoned()) {
    cancel_quietly(*doomed);
  }
  if (cancelling) {
    workers.interrupt_all();
  }
}

void pool_state::on_exit() noexcept { delays.sweep(); }

void pool_state::on_delays_drained() noexcept {
  if (!handle.is_shut_down()) {
    native().shutdown();
  }
}

bool pool_state::is_terminated() const {
  return handle.is_left_in_parent() ||
         (handle.is_shut_down() && !handle.started_this_thread() &&
          view_->await_termination(std::chrono::seconds(0)) && !delays.is_firing());
}

bool pool_state::await_termination(clock::time_point deadline) {
  const core::blocking_scope blocked;
  for (bool in_time = true;;) {
    const std::uint64_t seen = changes_;
    if (is_terminated()) {
      return true;
    }
    if (!in_time || current_thread().isInterrupted()) {
      return false;
    }
    in_time = await_change(seen, deadline);
  }
}

}  // namespace tine::compat::detail
