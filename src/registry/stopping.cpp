#include "registry/stopping.hpp"

#include <algorithm>

#include <tine/detail/timeout.hpp>
#include <tine/managed_block.hpp>
#include <tine/timer_clock.hpp>

#include "admission/held_work.hpp"
#include "admission/queue_tree.hpp"
#include "diagnostics/log.hpp"
#include "futures/self_waits.hpp"
#include "registry/directory.hpp"
#include "scheduler/keep_alive_guard.hpp"
#include "scheduler/scheduler.hpp"

namespace tine::detail {
namespace {

std::uint64_t tasks_of_this_thread(const scheduler& scheduler, task_filter filter) noexcept {
  const worker* self = scheduler.own_worker();
  return self != nullptr ? self->counts.started.read(filter) - self->counts.completed.read(filter)
                         : 0;
}

void refuse_waiting_for_itself(const char* function) {
  const auto waits_for_this_thread = [](const scheduler* scheduler) {
    return scheduler == this_threads_scheduler || is_in_task_of(scheduler->id);
  };
  if (std::ranges::any_of(directory::instance().schedulers(), waits_for_this_thread) ||
      keep_alive_guard::is_on_a_registered_executor()) {
    throw_waiting_for_itself(function);
  }
}

/// `left` has a queue's task twice if its turn is queued. It stays above zero.
std::uint64_t without_turns(std::uint64_t left) noexcept {
  for (const scheduler* scheduler : directory::instance().schedulers()) {
    left -= std::min<std::uint64_t>(queue_tree::count_turns_of(*scheduler), left - 1);
  }
  return left;
}

void await_termination_of_all(clock::time_point deadline) {
  for (scheduler* scheduler : directory::instance().schedulers()) {
    scheduler->threads.lifecycle.await_termination(deadline);
  }
  flush_log();
}

}  // namespace

std::uint64_t await_registry(awaited_work awaited, std::chrono::nanoseconds timeout) {
  const clock::time_point deadline = timer_now() + timeout;
  const task_filter filter =
      awaited == awaited_work::tasks_but_calls ? task_filter::without_calls : task_filter::all;
  const auto of_held_work = [awaited](auto count) -> std::uint64_t {
    return awaited == awaited_work::everything
               ? count(held_work::follow_up) + count(held_work::backlog)
               : 0;
  };
  const blocking_scope blocked;
  const directory& all = directory::instance();
  for (bool in_time = true;;) {
    // Every end is read before any submission. If they match and none was settling, there was a
    // moment with no work left that could hand work on.
    std::uint64_t ended = of_held_work(held_work_ended);
    std::uint64_t settling = 0;
    for (scheduler* scheduler : all.schedulers()) {
      const scheduler::progress seen = scheduler->read_progress(filter);
      ended += seen.ended + tasks_of_this_thread(*scheduler, filter);
      settling += seen.settling;
    }
    std::uint64_t submitted = of_held_work(held_work_begun);
    for (scheduler* scheduler : all.schedulers()) {
      submitted += scheduler->read_progress(filter).submitted;
    }
    if ((submitted == ended && settling == 0) || !in_time) {
      // A task still settles for a moment after its get() has returned, so that takes time to tell.
      return std::max(submitted - ended, timeout.count() > 0 ? settling : 0);
    }
    if (awaited == awaited_work::everything) {
      await_held_work(deadline);
    }
    for (scheduler* scheduler : all.schedulers()) {
      scheduler->await_tasks(filter, tasks_of_this_thread(*scheduler, filter), deadline);
    }
    in_time = timer_now() < deadline;
  }
}

std::uint64_t shut_registry_down(std::chrono::nanoseconds timeout) {
  refuse_waiting_for_itself("registry().shutdown");
  directory& all = directory::instance();
  const clock::time_point deadline = timer_now() + timeout;
  const blocking_scope blocked;
  all.advance_to(phase::draining);
  if (const std::uint64_t tasks = await_registry(awaited_work::tasks, timeout); tasks != 0) {
    return without_turns(tasks + held_work_left(held_work::backlog)) + take_cut_off_count();
  }
  // What still waits can never run. It is read first: it may be refused, and so counted, meanwhile.
  std::uint64_t cut_off = held_work_left(held_work::follow_up) + held_work_left(held_work::backlog);
  cut_off += take_cut_off_count();
  const bool is_first_to_close = all.advance_to(phase::closed);
  await_termination_of_all(deadline);
  return is_first_to_close ? cut_off : 0;
}

std::uint64_t drain_registry(std::chrono::nanoseconds timeout) {
  refuse_waiting_for_itself("registry().drain");
  directory& all = directory::instance();
  const clock::time_point deadline = timer_now() + timeout;
  const blocking_scope blocked;
  all.begin_drain();
  const std::uint64_t left = await_registry(awaited_work::everything, timeout);
  if (left != 0) {
    return without_turns(left);
  }
  all.advance_to(phase::closed);
  await_termination_of_all(deadline);
  return 0;
}

}  // namespace tine::detail
