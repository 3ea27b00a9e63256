#include "scheduler/scheduler.hpp"

#include <algorithm>
#include <array>
#include <thread>

#include <absl/cleanup/cleanup.h>

#include <tine/detail/running_task.hpp>
#include <tine/detail/sanitizer.hpp>
#include <tine/errors.hpp>
#include <tine/managed_block.hpp>

#include "diagnostics/error_from.hpp"
#include "diagnostics/log.hpp"
#include "metrics/sampler.hpp"
#include "platform/fp_mode.hpp"
#include "scheduler/keep_alive_guard.hpp"
#include "scheduler/process_end.hpp"
#include "scheduler/run_claimed.hpp"
#include "scheduler/scheduler_index.hpp"
#include "text/formatted.hpp"

namespace tine::detail {
namespace {

/// Empties every queue of tasks, and links them through task::next in the order taken.
task* take_all_tasks(work_queues& queues) noexcept {
  task* first = nullptr;
  task** end = &first;
  const auto append = [&end](task* taken) {
    if (taken != nullptr) {
      taken->next = nullptr;
      *std::exchange(end, &taken->next) = taken;
    }
  };
  for (worker& victim : queues.victims.read()) {
    while (!victim.inbox.empty() || !victim.tasks.empty()) {
      append(victim.inbox.pop());
      append(victim.tasks.steal());
    }
  }
  std::array<task*, batch_limit> batch{};
  while (const std::size_t count = queues.submissions.claim(batch, 1).count) {
    std::for_each_n(batch.begin(), count, append);
  }
  return first;
}

}  // namespace

scheduler::scheduler(settings initial, thread_bodies bodies)
    : threads(*this, *this, queues, std::move(initial)), bodies_(bodies) {
  watch_process_end();  // In case another thread loaded the library.
}

scheduler::~scheduler() {
  if (const auto observer = scheduler_end_observer.load(std::memory_order_relaxed)) {
    observer(*this);
  }
  remove_from_index(*this);
  // Acquire: pairs with the release in submit(). A visitor has only a few instructions left.
  for (const entrance& way_in : entrances_) {
    while (way_in.visitors.load(std::memory_order_acquire) != 0) {
      std::this_thread::yield();
    }
  }
  delete extension();
}

void scheduler::on_worker_started() noexcept { note_use_during_exit(); }

void scheduler::on_change() noexcept {
  if (pool_extension* layer = extension()) {
    layer->on_change();
  }
}

pool_extension& scheduler::attach(std::unique_ptr<pool_extension> offered) noexcept {
  pool_extension* attached = nullptr;
  return extension_.compare_exchange_strong(attached, offered.get()) ? *offered.release()
                                                                     : *attached;
}

TINE_ALWAYS_INLINE scheduler::entrance& scheduler::this_threads_entrance() noexcept {
  return entrances_[this_threads_shard()];
}

void scheduler::submit(task& work, capacity_rule capacity) {
  worker* own = own_worker();
  // The registry never destroys an executor.
  observable_atomic<int>* visitors =
      own == nullptr && !is_registered.load(std::memory_order_relaxed)
          ? &this_threads_entrance().visitors
          : nullptr;
  if (visitors != nullptr) {
    visitors->fetch_add(1, std::memory_order_relaxed);  // Queueing the task publishes it.
  }
  absl::Cleanup end_visit = [visitors]() __attribute__((always_inline)) {
    if (visitors != nullptr) {
      visitors->fetch_sub(1, std::memory_order_release);  // Pairs with the destructor.
    }
  };
  try {
    if (TINE_UNLIKELY(is_left_in_parent())) {
      refuse(refusal::left_in_parent);
    }
    threads.mark_used();
    work.scheduler_id = id;
    work.generation = generation_;
    if (TINE_LIKELY(!config().queue_capacity) || capacity == capacity_rule::ignored ||
        take_queue_slot(work, own)) {
      queue(work, own);
      return;
    }
  } catch (...) {
    // An untagged call or a fork is run some other way, and its maker sees no refusal.
    refused_.add(is_counted(work) && work.kind != task_kind::untagged_call ? 1 : 0);
    throw;
  }
  const std::shared_ptr<scheduler> keep_alive = shared_from_this();  // The task may destroy it.
  std::move(end_visit).Invoke();
  run_in_caller(work);
}

void scheduler::run_in_caller(task& work) {
  const task_ref reference(&work);
  this_threads_entrance().submitted.of(work).add();
  work.state.try_claim();
  const platform::fp_mode_scope callers_mode(work.mode());
  const running_task running(work);  // A posted task does not note that itself.
  run_claimed(work, nullptr);
}

void scheduler::submit_due(task& work) {
  work.scheduler_id = id;
  work.generation = generation_;
  queue(work, nullptr, phase::closed);
}

/// False if the caller is to run the task.
bool scheduler::take_queue_slot(task& work, const worker* own) {
  if (!is_counted(work) || work.kind == task_kind::untagged_call) {
    return true;
  }
  const std::size_t capacity = *config().queue_capacity;
  if (!slots_.try_take(capacity)) {
    if (!keep_alive_guard::may_submit_to(*this)) {
      refuse(refusal::shut_down);
    }
    if (config().when_full == when_full::run_in_caller) {
      return false;
    }
    if (config().when_full == when_full::refuse || own != nullptr) {
      look_at_load();
      refuse(refusal::full);
    }
    const blocking_scope blocked;
    if (!slots_.take(capacity)) {
      refuse(refusal::shut_down);
    }
  }
  work.holds_queue_slot = true;
  return true;
}

/// Returns the count of tasks that it raised, or null for a fork.
TINE_ALWAYS_INLINE counter* scheduler::count_submission(task& work, worker* own) noexcept {
  if (!is_counted(work)) {
    own != nullptr ? own->count_fork() : this_threads_entrance().forks.add();
    return nullptr;
  }
  counter& submitted =
      (own != nullptr ? own->counts.submitted : this_threads_entrance().submitted).of(work);
  own != nullptr ? submitted.add_unshared() : submitted.add();
  if (stamp_if_sampled(work)) {
    look_at_load();
  }
  return &submitted;
}

TINE_ALWAYS_INLINE void scheduler::queue(task& work, worker* own, phase accepted_until) {
  // Once the task is queued it may be gone, unless the call list's reference keeps it.
  call_list* calls = nullptr;
  if (work.is_call() && config().stealing) {
    calls = &queues.calls;
    work.retain_unshared();
  }
  counter* const submitted = count_submission(work, own);
  sanitizer::release(&work);  // Pairs with run_claimed() and withdraw(), past whichever queues.
  const bool stays_local = own != nullptr && config().stealing;
  try {
    if (!stays_local) {
      if (TINE_UNLIKELY(!queues.submissions.try_push(work)) &&
          !threads.lifecycle.admit(
              work, std::max(accepted_until, keep_alive_guard::latest_phase_for(*this)))) {
        refuse(refusal::shut_down);
      }
    } else if (TINE_UNLIKELY(threads.lifecycle.current_phase() == phase::cancelling) &&
               is_counted(work)) {
      refuse(refusal::shut_down);
    } else {
      own->tasks.push(&work);
    }
  } catch (...) {
    if (submitted != nullptr) {
      submitted->add(-1);
      threads.progress.signal_task_ended();
    }
    if (calls != nullptr) {
      work.release();
    }
    if (work.holds_queue_slot) {
      work.holds_queue_slot = false;
      slots_.give_back();
    }
    throw;
  }
  if (calls != nullptr) {
    calls->record(static_cast<call&>(work));
  }
  // A simulation takes a worker's own signal for that of a fork.
  stays_local && !is_simulating() ? own->signal_work() : threads.signal_work();
}

void scheduler::refuse(refusal cause) const {
  const std::string why =
      config().is_simulated && !is_simulating()
          ? "the work belongs to a simulation, which has ended or is on another thread"
      : cause == refusal::shut_down ? "it has been shut down"
      : cause == refusal::full
          ? formatted("its queue is full (queue_capacity is %d)", *config().queue_capacity)
          : "its threads stayed in the parent of a fork()";
  throw rejected_execution(
      formatted("tine: executor %s refused a task: %s", in_quotes(config().name), why));
}

std::exception_ptr scheduler::reason_for(withdrawal cause, const scheduler* queued_in) noexcept {
  const auto where = [queued_in] {
    return queued_in != nullptr ? "executor " + in_quotes(queued_in->config().name)
                                : std::string("its executor");
  };
  switch (cause) {
    case withdrawal::stopped:
      return error_from([&] {
        return task_cancelled("tine: " + where() + " was stopped before the task started");
      });
    case withdrawal::expired:
      return error_from([&] {
        return deadline_exceeded("tine: the task's deadline passed before " + where() +
                                 " started it");
      });
    case withdrawal::cancelled:
      break;
  }
  return error_from([] { return task_cancelled("tine: the task was cancelled"); });
}

bool scheduler::prepare_to_be_awaited() const noexcept {
  return this_threads_scheduler != this && keep_alive_guard::give_way(*this);
}

void scheduler::withdraw(task& work, withdrawal cause) noexcept {
  sanitizer::acquire(&work);
  work.cancel(work.kind == task_kind::posted ? nullptr : reason_for(cause, this));
  if (cause == withdrawal::expired) {
    expired_.add();
  }
  outsiders_.settling.add();
  // Counted before its slot is free, so that `queued` is never seen above the capacity. Both come
  // before its continuation, which may well submit it again.
  outsiders_.cancelled.of(work).add();
  if (work.holds_queue_slot) {
    slots_.give_back();
  }
  if (work.kind != task_kind::posted) {
    settle(work);
  }
  outsiders_.settling.add(-1);
  threads.progress.signal_task_ended();
}

void scheduler::note_stale_entry(task& withdrawn) noexcept {
  static constexpr std::size_t least_between_sweeps = 256;  // A guess.
  worker* self = own_worker();
  if (self != nullptr && self->tasks.pop_if_newest(&withdrawn)) {
    withdrawn.release();
  } else if (--withdrawals_until_sweep_ == 0) {
    const keep_alive_guard sweeping(*this, keep_alive_guard::on_wait::stays);
    const std::size_t kept = queues.submissions.sweep([](task& entry) {
      const bool is_stale = entry.kind != task_kind::posted && entry.state.is_claimed();
      if (is_stale) {
        entry.release();
      }
      return is_stale;
    });
    // As many as are left, so that the cost per withdrawal is constant.
    withdrawals_until_sweep_ = static_cast<std::int64_t>(std::max(kept, least_between_sweeps));
  }
}

std::size_t scheduler::cancel_queued(task_filter filter) noexcept {
  std::size_t cancelled = 0;
  const auto cancel = [&](task& taken) {
    if (taken.state.try_claim()) {
      withdraw(taken, withdrawal::stopped);
      ++cancelled;
    }
    taken.release();
  };
  const keep_alive_guard cancelling(*this, keep_alive_guard::on_wait::stays);
  // Calls go first. Another task may hold a call's future, whose destructor waits for it.
  task* rest = take_all_tasks(queues);
  for (task** link = &rest; *link != nullptr;) {
    task& taken = **link;
    if (is_counted(taken) && !taken.is_call()) {
      link = &taken.next;
      continue;
    }
    *link = taken.next;
    if (taken.is_call() && filter == task_filter::all) {
      cancel(taken);
    } else {
      queues.submissions.push_past_gate(taken);
    }
  }
  threads.signal_work();
  while (rest != nullptr) {
    task& taken = *rest;
    rest = taken.next;
    cancel(taken);
  }
  return cancelled;
}

void scheduler::close_timers_for_exit() noexcept {
  timers.close();
  if (pool_extension* layer = extension()) {
    layer->on_exit();
  }
}

void scheduler::advance_to(phase next) noexcept {
  const auto keep_alive = shared_from_this();  // A timer's task may own the executor.
  threads.lifecycle.advance_to(next);
  timers.close();
  if (next >= phase::closed) {
    slots_.close();
    if (pool_extension* layer = extension()) {
      layer->on_shutdown(next == phase::cancelling);
    }
  }
}

}  // namespace tine::detail
