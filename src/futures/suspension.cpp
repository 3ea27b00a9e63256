// Suspending a coroutine, and getting it resumed.

#include <exception>
#include <utility>

#include <tine/detail/suspension.hpp>
#include <tine/errors.hpp>

#include "futures/coroutine_driver.hpp"
#include "futures/follow_up.hpp"
#include "futures/self_waits.hpp"
#include "futures/settling.hpp"
#include "platform/fp_mode.hpp"
#include "scheduler/executor_access.hpp"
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

void queue_resumption(executor_id where, suspension& suspended) {
  task_ref entry(new resumption(suspended));
  queue_follow_up(where, entry);
}

bool would_await_itself(const coroutine_chain& chain, const future_base& source) noexcept {
  // Suspending frees this thread, unless sync_wait has started the chain here and then blocks.
  return &source == chain.root ||
         (chain.root != nullptr && !chain.is_spawned &&
          running_coroutine::is_innermost(*chain.root) && is_running_on_this_thread(source));
}

}  // namespace

void suspension::prepare(const coroutine_chain& chain, std::coroutine_handle<> suspended) noexcept {
  suspended_ = suspended;
  spawned_ = chain.is_spawned ? chain.root : nullptr;
  mode = platform::read_fp_mode();
  context_.emplace();
}

void suspension::resume_on(executor& target, const coroutine_chain& chain,
                           std::coroutine_handle<> suspended) {
  scheduler& runs_on = executor_access::scheduler_of(target);
  // Another library's coroutine can end unseen, and leave its address to a new one.
  if (chain.root != nullptr && has_own_turn(suspended) && try_begin_next_turn(runs_on.id)) {
    transfer(suspended, suspended);
    return;
  }
  prepare(chain, suspended);
  task_ref entry(new resumption(*this));
  runs_on.submit(*entry, capacity_rule::ignored);
  static_cast<void>(entry.release());
}

bool suspension::resume_after(future_base& source, const coroutine_chain& chain,
                              std::coroutine_handle<> suspended) {
  if (would_await_itself(chain, source)) {
    throw_waiting_for_itself("co_await");
  }
  place_ = this_worker != nullptr ? this_worker->scheduler.id : place_continuation(nullptr, source);
  prepare(chain, suspended);
  if (future_base* root = chain.root) {
    root->state.word.fetch_or(completion::suspended);  // Before cancel() can reach the source.
    depend_on(*root, source);
  }
  return try_watch(source, *this);
}

void suspension::notify(future_base& /*source*/) noexcept {
  if (std::exception_ptr refusal = failure_of([this] { queue_resumption(place_, *this); })) {
    const platform::fp_mode_scope own_mode(mode);
    resume(std::move(refusal), driven_by::caller);
  }
}

void suspension::resume(std::exception_ptr refusal, driven_by driver) {
  refusal_ = std::move(refusal);
  const context_snapshot context = std::move(*context_);  // This object goes when the await ends.
  const context_scope scope(context);
  drive(suspended_, spawned_, driver);
}

}  // namespace tine::detail
