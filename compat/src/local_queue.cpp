#include "local_queue.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include <absl/cleanup/cleanup.h>
#include <absl/container/inlined_vector.h>

#include "current_thread.hpp"
#include "pool_state.hpp"
#include "waiting_room.hpp"

namespace tine::compat {
namespace detail {
namespace {

constinit thread_local bool has_used_common_pool = false;

/// Null if this outsider can have nothing there, so that a mere look does not create the pool.
submission_list* own_common_submissions() {
  return has_used_common_pool ? &pool_state::common().submissions : nullptr;
}

bool takes_oldest_first() noexcept {
  return core::pool_handle::of_this_thread().order() == local_order::oldest_first;
}

/// Only a task's holder may read it, so a look at a queued one is a pop and a push.
task_ref peek_oldest_local() {
  core::work_deque<core::compat_fork>& lane = core::this_compat_lane->compat_forks;
  std::vector<task_ref> newest_first;
  newest_first.reserve(static_cast<std::size_t>(lane.size()));
  while (task_ref popped = access::adopt(lane.pop())) {
    newest_first.push_back(std::move(popped));
  }
  std::for_each(newest_first.rbegin(), newest_first.rend(),
                [](const task_ref& task) { access::push(*task); });
  return newest_first.empty() ? nullptr : newest_first.back();
}

}  // namespace

void note_use_of_common_pool() noexcept { has_used_common_pool = true; }

task_ref take_next_local() noexcept {
  core::work_deque<core::compat_fork>& lane = core::this_compat_lane->compat_forks;
  core::compat_fork* taken = nullptr;
  while (taken == nullptr && !lane.empty()) {
    taken = takes_oldest_first() ? lane.steal() : lane.pop();
  }
  return access::adopt(taken);
}

task_ref take_newest_local_if(absl::FunctionRef<bool(any_task&)> wanted) {
  if (core::this_compat_lane == nullptr) {
    submission_list* own = own_common_submissions();
    return own != nullptr ? own->take_own_newest_if(wanted) : nullptr;
  }
  task_ref newest = access::adopt(core::this_compat_lane->compat_forks.pop());
  if (newest && !wanted(*newest)) {
    access::push(*newest);
    return nullptr;
  }
  return newest;
}

task_ref take_recent_local_if(absl::FunctionRef<bool(any_task&)> wanted) {
  constexpr std::size_t most_looked_at = 64;  // A guess. Thieves cannot see these meanwhile.
  absl::InlinedVector<task_ref, most_looked_at> passed;
  const absl::Cleanup put_back = [&] {
    std::for_each(passed.rbegin(), passed.rend(),
                  [](const task_ref& task) { access::push(*task); });
  };
  while (passed.size() < most_looked_at) {
    task_ref newest = access::adopt(core::this_compat_lane->compat_forks.pop());
    if (!newest || wanted(*newest)) {
      return newest;
    }
    passed.push_back(std::move(newest));
  }
  return nullptr;
}

task_ref take_for_joiner(any_task& task) {
  const bool is_submitted = access::has_status(task, status::submitted);
  if (core::this_compat_lane == nullptr) {
    submission_list* own = own_common_submissions();
    return own != nullptr && is_submitted && !access::is_interruptible(task)
               ? own->take(task, &current_thread())
               : nullptr;
  }
  if (is_submitted) {
    return pool_state::of_this_worker()->submissions.take(task, nullptr);
  }
  core::work_deque<core::compat_fork>& lane = core::this_compat_lane->compat_forks;
  const bool is_removed = lane.remove(access::as_job(task));
  if (!lane.empty()) {
    core::this_fork_context->signal_work();  // A worker may have parked while these were hidden.
  }
  return access::adopt(is_removed ? access::as_job(task) : nullptr);
}

void cancel_quietly(any_task& task) noexcept {
  try {
    task.cancel(false);
  } catch (...) {
    core::report_lost_exception(std::current_exception());
  }
}

}  // namespace detail

using detail::pool_state;

void ForkJoinTask<>::push_slowly() {
  if (!inForkJoinPool()) {
    detail::note_use_of_common_pool();
    pool_state::common().submit(*this);
    return;
  }
  Ref<ForkJoinTask> for_queue(this);
  tine::detail::this_compat_lane->compat_forks.push(this);
  for_queue.object_ = nullptr;
  tine::detail::this_fork_context->signal_work();
}

bool ForkJoinTask<>::tryUnfork() {
  return detail::take_newest_local_if([this](ForkJoinTask& newest) { return &newest == this; }) !=
         nullptr;
}

ForkJoinPool* ForkJoinTask<>::getPool() {
  const pool_state* pool = pool_state::of_this_worker();
  return pool != nullptr ? &pool->facade() : nullptr;
}

void ForkJoinTask<>::helpQuiesce() {
  (inForkJoinPool() ? *pool_state::of_this_worker() : pool_state::common())
      .help_quiesce(detail::no_deadline, false);
}

int ForkJoinTask<>::getQueuedTaskCount() {
  if (inForkJoinPool()) {
    return static_cast<int>(tine::detail::this_compat_lane->compat_forks.size());
  }
  const detail::submission_list* own = detail::own_common_submissions();
  return own != nullptr ? own->count_own() : 0;
}

int ForkJoinTask<>::getSurplusQueuedTaskCount() {
  if (!inForkJoinPool()) {
    return 0;
  }
  // The more workers are idle, the more of the queue they are expected to steal: 0, 1, 2, 4 or 8.
  constexpr int most_for_thieves = 8;
  const auto pool = tine::detail::pool_handle::of_this_thread();
  const int running = pool.running_threads();
  int for_thieves = 0;
  for (int share = pool.parallelism() / 2; running <= share && for_thieves < most_for_thieves;
       share /= 2) {
    for_thieves = std::max(1, 2 * for_thieves);
  }
  return getQueuedTaskCount() - for_thieves;
}

Ref<ForkJoinTask<>> ForkJoinTask<>::peekNextLocalTask() {
  if (!inForkJoinPool()) {
    const detail::submission_list* own = detail::own_common_submissions();
    return own != nullptr ? own->peek_own_newest() : nullptr;
  }
  if (detail::takes_oldest_first()) {
    return detail::peek_oldest_local();
  }
  Ref<ForkJoinTask> newest = detail::take_next_local();
  if (newest) {
    push(*newest);
  }
  return newest;
}

Ref<ForkJoinTask<>> ForkJoinTask<>::pollNextLocalTask() {
  return inForkJoinPool() ? detail::take_next_local() : nullptr;
}

Ref<ForkJoinTask<>> ForkJoinTask<>::pollTask() {
  Ref<ForkJoinTask> local = pollNextLocalTask();
  return local || !inForkJoinPool() ? local : pool_state::of_this_worker()->take_any();
}

Ref<ForkJoinTask<>> ForkJoinTask<>::pollSubmission() {
  return inForkJoinPool() ? pool_state::of_this_worker()->submissions.take_oldest() : nullptr;
}

}  // namespace tine::compat
