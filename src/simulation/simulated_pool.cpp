#include "simulation/simulated_pool.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include <absl/container/inlined_vector.h>

#include "forkjoin/forks.hpp"
#include "platform/fp_mode.hpp"
#include "scheduler/run_claimed.hpp"

namespace tine::detail {
namespace {

/// A real worker takes its oldest task this often, so that none starves.
constexpr std::size_t tasks_per_fair_turn = 16;

/// Takes any one of the newest batch_limit tasks.
task* take_any_recent(work_deque<task>& tasks) noexcept {
  absl::InlinedVector<task*, batch_limit> newer(
      draw_below(std::min(static_cast<std::size_t>(tasks.size()), batch_limit)));
  std::generate(newer.rbegin(), newer.rend(), [&] { return tasks.pop(); });
  task* taken = tasks.pop();
  for (task* each : newer) {
    tasks.push(each);  // Cannot throw: the pops made room.
  }
  return taken;
}

}  // namespace

/// While it lives, the calling task_stack is a worker of the twin, and is in a task.
class simulated_pool::turn {
 public:
  turn(simulated_pool& pool, const void* stack_top) : pool_(pool), self(pool.take_record()) {
    ++pool_.started_;
    self.scheduler.threads.lifecycle.begin_keep_alive();  // Its thread set counts no thread.
    self.root_frame.stack_top = stack_top;
    this_worker = &self;
    this_threads_scheduler = &self.scheduler;
    this_fork_context = self.scheduler.config().stealing ? &self : nullptr;
    self.meter.begin_turn();
    self.meter.begin_task();
  }

  ~turn() {
    self.meter.end_task();
    self.meter.end_turn();
    self.meter.park();
    thread_set& threads = self.scheduler.threads;
    threads.records.give_back(thread_lock(threads), self);
    --pool_.started_;
    threads.lifecycle.end_keep_alive();
  }

  turn(const turn&) = delete;
  turn& operator=(const turn&) = delete;

 private:
  simulated_pool& pool_;

 public:
  worker& self;
};

/// It is listed as a victim for good, and has no place in the headcount.
worker& simulated_pool::take_record() {
  thread_set& threads = twin_->threads;
  const thread_lock held(threads);
  worker& record = threads.records.take(held);
  record.doing = activity::extra;
  threads.places.restore(held, record);
  return record;
}

void simulated_pool::list_sources(std::vector<source>& into) {
  using enum source::queue;
  work_queues& queues = twin_->queues;
  if (is_at_max_threads() || busy_ >= twin_->threads.count.parallelism()) {
    if (started_ < twin_->config().max_threads_for_untagged_calls &&
        queues.calls.has_waiting_untagged_call()) {
      into.push_back({this, calls});
    }
    return;
  }
  if (!queues.submissions.empty() || (dealer_ != nullptr && !dealer_->tasks.empty())) {
    into.push_back({this, submissions});
  }
  for (worker& holder : queues.victims.read()) {
    if (&holder != dealer_ && !holder.tasks.empty()) {
      into.push_back({this, own_tasks, &holder});
    }
    if (!holder.forks.empty()) {
      into.push_back({this, forks, &holder});
    }
  }
}

void simulated_pool::run_from(const source& chosen) {
  using enum source::queue;
  if (chosen.from == forks) {
    run_stolen(*chosen.holder->forks.steal());
    return;
  }
  const turn working(*this, __builtin_frame_address(0));
  const task_ref next(chosen.from == calls       ? twin_->queues.calls.claim_oldest()
                      : chosen.from == own_tasks ? take_own_task(*chosen.holder)
                                                 : take_submission());
  if (chosen.from == calls || next->kind == task_kind::posted || next->state.try_claim()) {
    platform::exchange_fp_mode(working.self.root_frame.mode = next->mode());
    twin_->run_claimed(*next, &working.self);
  }
}

void simulated_pool::run_stolen(job& fork) {
  const turn working(*this, __builtin_frame_address(0));
  working.self.meter.stole();
  run_in_new_frame(working.self, fork);
}

/// Real workers claim submissions in batches, so with several any of the oldest may start first.
task* simulated_pool::take_submission() {
  std::array<task*, 1> oldest{};
  const auto claim_oldest = [&] { return twin_->queues.submissions.claim(oldest, 1).count != 0; };
  if (dealer_ == nullptr) {
    if (!twin_->config().stealing || twin_->threads.count.parallelism() == 1) {
      claim_oldest();
      return oldest[0];
    }
    dealer_ = &take_record();
  }
  while (static_cast<std::size_t>(dealer_->tasks.size()) < batch_limit && claim_oldest()) {
    dealer_->tasks.push(oldest[0]);
  }
  return take_any_recent(dealer_->tasks);
}

task* simulated_pool::take_own_task(worker& holder) const {
  const bool is_alone = twin_->threads.count.parallelism() == 1;
  if (draw_below(tasks_per_fair_turn) == 0 ||
      (is_alone && twin_->config().local_order == local_order::oldest_first)) {
    return holder.tasks.steal();
  }
  return is_alone ? holder.tasks.pop() : take_any_recent(holder.tasks);
}

}  // namespace tine::detail
