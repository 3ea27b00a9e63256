// Cancelling futures, by request or at a deadline.

#include "futures/cancellation.hpp"

#include <algorithm>
#include <exception>
#include <new>
#include <optional>

#include <tine/detail/promised.hpp>
#include <tine/submit.hpp>

#include "admission/queue_tree.hpp"
#include "io/timers.hpp"
#include "platform/fp_mode.hpp"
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

/// Takes a request to everything that it must reach. It is a loop, because the chain of sources may
/// be a million long, and it needs no memory.
class cancellation {
 public:
  void ask(future_base& target) noexcept {
    // This and attach_plan() each change the word, so one of them sees the other.
    if (is_left_in_parent(target) ||
        (target.state.word.fetch_or(completion::stop_requested) & completion::done) != 0) {
      return;
    }
    cancel_reach reach = take_plan(target);  // First, since settle() would drop it.
    has_withdrawn_ |= try_withdraw(target, scheduler::withdrawal::cancelled);
    has_met_a_started_coroutine_ |= (target.state.word.load() & completion::suspended) != 0;
    carry_out(std::move(reach));
  }

  void carry_out(cancel_reach reach) noexcept {
    next_ = std::move(reach.source);
    if (std::unique_ptr<cancel_plan> plan = std::move(reach.plan)) {
      token_access::cancel(plan->token);
      if (!plan->sources.empty()) {
        std::ranges::reverse(plan->sources);  // They are taken from the back.
        plan->interrupted = std::exchange(unfinished_, nullptr);
        unfinished_ = std::move(plan);
      }
    }
  }

  void ask_the_sources() noexcept {
    while (const task_ref source = take_next()) {
      ask(static_cast<future_base&>(*source));
    }
  }

  [[nodiscard]] bool has_withdrawn() const noexcept { return has_withdrawn_; }
  [[nodiscard]] bool has_met_a_started_coroutine() const noexcept {
    return has_met_a_started_coroutine_;
  }

 private:
  task_ref take_next() noexcept {
    if (next_ != nullptr || unfinished_ == nullptr) {
      return std::move(next_);
    }
    task_ref source = std::move(unfinished_->sources.back());
    unfinished_->sources.pop_back();
    if (unfinished_->sources.empty()) {
      unfinished_ = std::move(unfinished_->interrupted);
    }
    return source;
  }

  task_ref next_;
  std::unique_ptr<cancel_plan> unfinished_;  // A stack of plans, linked through each other.
  bool has_withdrawn_ = false;
  bool has_met_a_started_coroutine_ = false;
};

/// `waiting` is a task, or its entry in a queue. Without a timer the task still expires, though
/// only when a worker reaches it.
timer_id try_expire_at(clock::time_point deadline, task& waiting) noexcept try {
  return add_timer(
      deadline, [reference = share(waiting)](timer_end how, const group_owner& /*none*/) noexcept {
        if (how == timer_end::due) {
          try_withdraw(static_cast<future_base&>(*reference), scheduler::withdrawal::expired);
        }
      });
} catch (const std::exception&) {
  return {};
}

}  // namespace

bool cancel(future_base& target) {
  const task_ref reference = share(target);  // The task's callable may own the future.
  cancellation request;
  request.ask(target);
  const bool is_withdrawn = request.has_withdrawn();
  request.ask_the_sources();
  // A relay is not withdrawn itself, but ends with the cancellation of its source.
  return is_withdrawn || (request.has_withdrawn() && !request.has_met_a_started_coroutine() &&
                          target.state.is_done() && target.was_cancelled());
}

bool obeys_cancellation(const future_base& asked, const std::exception_ptr& error) noexcept {
  return (asked.state.word.load() & completion::stop_requested) != 0 && is_cancellation(error);
}

void depend_on_all(future_base& dependent, std::span<future_base* const> sources) noexcept try {
  auto plan = std::make_unique<cancel_plan>();
  plan->sources.reserve(sources.size());
  for (future_base* source : sources) {
    plan->sources.push_back(share(*source));
  }
  attach_plan(dependent, {.plan = std::move(plan)});
} catch (const std::bad_alloc&) {
  return;  // A cancellation would stop at `dependent`, which still gets its result.
}

void depend_on(future_base& dependent, future_base& source) noexcept {
  attach_plan(dependent, {.source = share(source)});
}

void attach_plan(future_base& target, cancel_reach reach) noexcept {
  const cancel_reach replaced = cancel_reach::unpack(target.plan.exchange(reach.pack()));
  const std::uint32_t seen = target.state.word.fetch_or(completion::planned);
  if ((seen & completion::stop_requested) != 0) {
    cancellation request;
    request.carry_out(take_plan(target));
    request.ask_the_sources();
  } else if ((seen & completion::done) != 0) {
    take_plan(target);
  }
}

void enqueue_guarded(destination target, future_base* work, const cancel_token& token,
                     clock::time_point deadline) {
  work->set_mode(platform::read_fp_mode());
  cancel_reach reach;
  try {
    scheduler& runs_on = scheduler_of(target);
    if (token_access::can_be_cancelled(token) || deadline != no_deadline) {
      reach.plan = std::make_unique<cancel_plan>(token);
      token_access::tie(token, runs_on.id);
    }
    if (target.queue != nullptr) {
      reach.source = target.queue->tree.admit(*target.queue, *work, entering::as_new);
    } else {
      runs_on.submit(*work);
    }
  } catch (...) {
    drop_refused(*work);
    throw;
  }
  if (deadline != no_deadline && !work->state.is_claimed()) {
    reach.plan->timer = try_expire_at(deadline, reach.source != nullptr ? *reach.source : *work);
  }
  if (reach.plan != nullptr && reach.source != nullptr) {
    reach.plan->sources.push_back(std::move(reach.source));  // The first needs no memory.
  }
  if (reach.plan != nullptr || reach.source != nullptr) {
    attach_plan(*work, std::move(reach));
  }
}

}  // namespace tine::detail
