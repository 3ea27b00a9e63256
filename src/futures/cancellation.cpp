// Cancelling futures, by request or at a deadline.

#include "futures/cancellation.hpp"

#include <algorithm>
#include <exception>
#include <new>
#include <optional>

#include <tine/detail/promised.hpp>
#include <tine/submit.hpp>

#include "futures/stand_in.hpp"
#include "io/timers.hpp"
#include "scheduler/keep_alive_guard.hpp"
#include "scheduler/scheduler.hpp"
#include "scheduler/scheduler_index.hpp"
#include "sync/stop_state.hpp"

namespace tine::detail {
namespace {

/// Claims a task and ends it, wherever it waits. False if somebody else has claimed it.
bool try_withdraw(future_base& work, scheduler::withdrawal cause) noexcept {
  if (work.state.is_claimed()) {
    return false;
  }
  const std::shared_ptr<scheduler> scheduler =
      work.kind == task_kind::submitted ? find_scheduler(work.scheduler_id) : nullptr;
  // Held from before the claim, after which a worker may drop the entry and find nothing left.
  std::optional<keep_alive_guard> withdrawing;
  if (scheduler != nullptr) {
    withdrawing.emplace(*scheduler, keep_alive_guard::on_wait::ends);
  }
  if (!work.state.try_claim()) {
    return false;
  }
  if (scheduler != nullptr) {
    scheduler->note_stale_entry(work);
    scheduler->withdraw(work, cause);
  } else {
    work.cancel(scheduler::reason_for(cause));
    settle(work);
  }
  return true;
}

/// The plans whose sources are still to be cancelled. They are linked through each other, so that
/// cancelling needs no memory.
using plan_stack = std::unique_ptr<cancel_plan>;

void carry_out(std::unique_ptr<cancel_plan> plan, plan_stack& still_to_cancel) noexcept {
  if (plan == nullptr) {
    return;
  }
  token_access::cancel(plan->token);
  if (!plan->sources.empty()) {
    std::ranges::reverse(plan->sources);  // They are taken from the back.
    plan->interrupted = std::move(still_to_cancel);
    still_to_cancel = std::move(plan);
  }
}

/// What a cancellation has met on its way.
struct cancel_effect {
  bool has_withdrawn = false;
  bool has_met_a_started_coroutine = false;
};

void cancel_alone(future_base& target, plan_stack& still_to_cancel,
                  cancel_effect& effect) noexcept {
  // This and attach_plan() each change the word, so one of them sees the other.
  if (is_left_in_parent(target) ||
      (target.state.word.fetch_or(completion::stop_requested) & completion::done) != 0) {
    return;
  }
  std::unique_ptr<cancel_plan> plan = take_plan(target);  // First, since settle() would drop it.
  effect.has_withdrawn |= try_withdraw(target, scheduler::withdrawal::cancelled);
  effect.has_met_a_started_coroutine |= (target.state.word.load() & completion::suspended) != 0;
  carry_out(std::move(plan), still_to_cancel);
}

/// A loop, because the chain of sources may be a million long.
cancel_effect cancel_all(plan_stack& still_to_cancel) noexcept {
  cancel_effect effect;
  while (still_to_cancel != nullptr) {
    future_refs& sources = still_to_cancel->sources;
    const task_ref next = std::move(sources.back());
    sources.pop_back();
    if (sources.empty()) {
      still_to_cancel = std::move(still_to_cancel->interrupted);
    }
    cancel_alone(static_cast<future_base&>(*next), still_to_cancel, effect);
  }
  return effect;
}

/// Without a timer the task still expires, though only when a worker reaches it.
timer_id try_expire_at(clock::time_point deadline, future_base& work) noexcept try {
  work.retain();
  return add_timer(deadline, [&work, reference = task_ref(&work)](
                                 timer_end how, const group_owner& /*none*/) noexcept {
    if (how == timer_end::due) {
      try_withdraw(work, scheduler::withdrawal::expired);
    }
  });
} catch (const std::exception&) {
  return {};
}

}  // namespace

bool cancel(future_base& target) {
  target.retain();  // The task's callable may own the future.
  const task_ref reference(&target);
  plan_stack sources;
  cancel_effect here;
  cancel_alone(target, sources, here);
  const cancel_effect upstream = cancel_all(sources);
  // A relay is not withdrawn itself, but ends with the cancellation of its source.
  return here.has_withdrawn || (upstream.has_withdrawn && !upstream.has_met_a_started_coroutine &&
                                target.state.is_done() && target.was_cancelled());
}

void depend_on_all(future_base& dependent, std::span<future_base* const> sources) noexcept try {
  auto plan = std::make_unique<cancel_plan>();
  plan->sources.reserve(sources.size());
  for (future_base* source : sources) {
    source->retain();
    plan->sources.emplace_back(source);
  }
  attach_plan(dependent, std::move(plan));
} catch (const std::bad_alloc&) {
  return;  // A cancellation would stop at `dependent`, which still gets its result.
}

void depend_on(future_base& dependent, future_base& source) noexcept {
  future_base* only = &source;
  depend_on_all(dependent, {&only, 1});
}

void attach_plan(future_base& target, std::unique_ptr<cancel_plan> plan) noexcept {
  const std::unique_ptr<cancel_plan> replaced(target.plan.exchange(plan.release()));
  const std::uint32_t seen = target.state.word.fetch_or(completion::planned);
  if ((seen & completion::stop_requested) != 0) {
    plan_stack sources;
    carry_out(take_plan(target), sources);
    cancel_all(sources);
  } else if ((seen & completion::done) != 0) {
    take_plan(target);
  }
}

void enqueue_guarded(executor& target, future_base* work, const cancel_token& token,
                     clock::time_point deadline) {
  unstarted_future unstarted(work);
  auto plan = std::make_unique<cancel_plan>(token);
  enqueue(target, unstarted.release());
  if (deadline != no_deadline && !work->state.is_claimed()) {
    plan->timer = try_expire_at(deadline, *work);
  }
  attach_plan(*work, std::move(plan));
}

}  // namespace tine::detail
