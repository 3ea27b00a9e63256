// Suspending a coroutine, and getting it resumed.

#include <exception>
#include <memory>
#include <utility>

#include <absl/cleanup/cleanup.h>

#include <tine/detail/suspension.hpp>
#include <tine/errors.hpp>
#include <tine/submit.hpp>

#include "diagnostics/error_from.hpp"
#include "futures/cancellation.hpp"
#include "futures/coroutine_driver.hpp"
#include "futures/coroutine_holdings.hpp"
#include "futures/follow_up.hpp"
#include "futures/self_waits.hpp"
#include "futures/settling.hpp"
#include "futures/stand_in.hpp"
#include "platform/fp_mode.hpp"
#include "scheduler/executor_access.hpp"
#include "scheduler/work_marks.hpp"
#include "sync/stop_state.hpp"
#include "waits/wait_table.hpp"
#include "workers/turns.hpp"

namespace tine::detail {
namespace {

class resumption final : public task, public pooled<resumption> {
 public:
  explicit resumption(suspension& suspended) noexcept
      : task(task_kind::posted, block_kind_of<resumption>), suspended_(suspended) {
    set_mode(suspended.mode);
  }

  void run_scheduled() override { suspended_.resume(nullptr, driven_by::worker_loop); }

  void cancel(std::exception_ptr /*reason*/) noexcept override {
    std::exception_ptr reason = scheduler::reason_for(scheduler::withdrawal::stopped);
    const platform::fp_mode_scope own_mode(mode());
    suspended_.resume(std::move(reason), driven_by::caller);
  }

 private:
  suspension& suspended_;
};

/// A task that does nothing, and is given a place in `queue` on the coroutine's behalf.
future_handle<void> wait_for_place(queue_node& queue, future_base* root,
                                   std::coroutine_handle<> visitor) {
  coroutine_holdings* holdings = root != nullptr ? &coroutine_holdings::of(*root) : nullptr;
  if (holdings != nullptr && holdings->has_place_in(queue)) {
    return make_ended<void>([] {});
  }
  queue_place* keeper = nullptr;
  if (holdings != nullptr) {
    keeper = &holdings->visits.emplace_back(coroutine_holdings::visit{visitor, {}}).place;
  }
  future_handle<void> turn = make_submitted(task_kind::promised, {}, [] {});
  unstarted_future unstarted(turn.get());
  turn->describe(wait_subject::queue_place);
  turn->set_mode(platform::read_fp_mode());
  queue.tree.admit(queue, *turn, entering::as_follow_up, keeper, turn.get());
  static_cast<void>(unstarted.release());
  return turn;
}

/// Has a cancellation of `root` reach what its coroutine now waits for, and still its token.
void pass_cancellation_on(future_base& root, future_base& source) {
  root.state.word.fetch_or(completion::suspended);  // Before cancel() can reach the source.
  if (TINE_LIKELY(root.holdings == nullptr) ||
      !token_access::can_be_cancelled(root.holdings->token)) {
    depend_on(root, source);
    return;
  }
  auto plan = std::make_unique<cancel_plan>(root.holdings->token);
  plan->sources.push_back(share(source));
  attach_plan(root, {.plan = std::move(plan)});
}

TINE_COLD bool try_begin_marked_turn(executor_id target) noexcept {
  const work_marks marks = current_marks();
  const bool has_begun = try_begin_next_turn(target);
  set_marks(marks);
  return has_begun;
}

bool would_await_itself(const coroutine_chain& chain, const future_base& source) noexcept {
  // Suspending frees this thread, unless sync_wait has started the chain here and then blocks.
  return &source == chain.root ||
         (chain.root != nullptr && !chain.is_spawned &&
          running_coroutine::innermost_result() == chain.root && is_running_on_this_thread(source));
}

}  // namespace

void end_visit(coroutine_holdings& holdings, std::coroutine_handle<> visitor) noexcept {
  if (!holdings.visits.empty() && holdings.visits.back().visitor == visitor) {
    holdings.visits.pop_back();
  }
}

void suspension::prepare(const coroutine_chain& chain, std::coroutine_handle<> suspended) noexcept {
  suspended_ = suspended;
  note_.result = chain.root;
  is_spawned_ = chain.is_spawned;
  mode = platform::read_fp_mode();
  context_.emplace();
}

/// Call last before the coroutine can be resumed.
void suspension::publish(const task* awaited) noexcept {
  note_.awaited = awaited;
  note_.marks = may_be_marked() ? save_marks().release() : nullptr;
  note_.is_thread = false;
  list_wait(note_);
}

/// Undoes publish(), for a coroutine that does not suspend after all.
void suspension::withdraw() noexcept {
  unlist_wait(note_);
  saved_marks{note_.marks}.reset();
}

void suspension::resume_on(executor& target, const coroutine_chain& chain,
                           std::coroutine_handle<> suspended) {
  scheduler& runs_on = executor_access::scheduler_of(target);
  leave_queue(chain, suspended);
  // Another library's coroutine can end unseen, and leave its address to a new one.
  if (chain.root != nullptr && has_own_turn(suspended) &&
      (may_be_marked() ? try_begin_marked_turn(runs_on.id) : try_begin_next_turn(runs_on.id))) {
    transfer(suspended, suspended);
  } else {
    queue_on(runs_on, chain, suspended);
  }
}

__attribute__((noinline)) void suspension::queue_on(scheduler& runs_on,
                                                    const coroutine_chain& chain,
                                                    std::coroutine_handle<> suspended) {
  prepare(chain, suspended);
  task_ref entry(new resumption(*this));
  note_.place = runs_on.id;
  publish(nullptr);
  absl::Cleanup undo = [this] { withdraw(); };
  runs_on.submit(*entry, capacity_rule::ignored);
  std::move(undo).Cancel();
  static_cast<void>(entry.release());
}

void suspension::prepare_to_watch(future_base& source, const coroutine_chain& chain,
                                  std::coroutine_handle<> suspended) {
  prepare(chain, suspended);
  if (chain.root != nullptr) {
    pass_cancellation_on(*chain.root, source);
  }
}

void suspension::resume_in(queue_node& queue, const coroutine_chain& chain,
                           std::coroutine_handle<> suspended, future_handle<void>& turn) {
  scheduler& runs_on = queue.tree.runs_on();
  note_.place = runs_on.id;
  ticket_ = work_ticket(held_work::follow_up, runs_on);
  leave_queue(chain, suspended);
  turn = wait_for_place(queue, chain.root, suspended);
  prepare_to_watch(*turn, chain, suspended);
  publish(turn.get());
  watch(*turn, *this);
}

bool suspension::resume_after(future_base& source, const coroutine_chain& chain,
                              std::coroutine_handle<> suspended) {
  if (would_await_itself(chain, source)) {
    throw_waiting_for_itself("co_await");
  }
  note_.place = this_worker != nullptr ? this_worker->scheduler.id
                                       : place_continuation({}, source.scheduler_id);
  ticket_ = work_ticket(held_work::follow_up, note_.place);
  prepare_to_watch(source, chain, suspended);
  publish(&source);
  if (try_watch(source, *this)) {
    return true;
  }
  withdraw();
  return false;
}

void suspension::notify(future_base& /*source*/) noexcept {
  const work_ticket ticket = std::move(ticket_);  // This object may go once the task is queued.
  const auto queue_resumption = [&] {
    // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): failure_of catches it
    task_ref entry(new resumption(*this));
    queue_follow_up(note_.place, nullptr, ticket, entry);
  };
  if (std::exception_ptr refusal = failure_of(queue_resumption)) {
    const platform::fp_mode_scope own_mode(mode);
    resume(std::move(refusal), driven_by::caller);
  }
}

void suspension::resume(std::exception_ptr refusal, driven_by driver) {
  unlist_wait(note_);
  refusal_ = std::move(refusal);
  const context_snapshot context = std::move(*context_);  // This object goes when the await ends.
  const context_scope scope(context);
  const saved_marks marks(note_.marks);
  drive(suspended_, is_spawned_ ? note_.result : nullptr, driver, marks.get());
}

}  // namespace tine::detail
