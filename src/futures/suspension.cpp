#include <exception>
#include <utility>

#include <absl/cleanup/cleanup.h>

#include <tine/detail/suspension.hpp>
#include <tine/errors.hpp>

#include "futures/follow_up.hpp"
#include "futures/self_waits.hpp"
#include "futures/settling.hpp"
#include "platform/fp_mode.hpp"
#include "scheduler/executor_access.hpp"
#include "sync/shallow_call.hpp"

namespace tine::detail {
namespace {

struct driver {
  std::coroutine_handle<> running;
  std::coroutine_handle<> next;
  coroutine_chain abandoned{};
};

constinit thread_local driver* innermost_driver = nullptr;

class resumption final : public task, public pooled<resumption> {
 public:
  explicit resumption(suspension& suspended) noexcept
      : task(task_kind::posted, block_kind_of<resumption>), suspended_(suspended) {
    set_mode(suspended.mode);
  }

  void run() override { suspended_.resume(nullptr); }

  void cancel(std::exception_ptr /*reason*/) noexcept override {
    std::exception_ptr reason = scheduler::reason_for(scheduler::withdrawal::stopped);
    const platform::fp_mode_scope own_mode(mode());
    suspended_.resume(std::move(reason));
  }

 private:
  suspension& suspended_;
};

void queue_resumption(executor_id where, suspension& suspended) {
  task_ref entry(new resumption(suspended));
  queue_follow_up(where, entry);
}

/// Resumes `first`, and whatever it transfers to, until nothing is left to run on this thread.
/// `result` is the future that a thread could wait on for it, or null.
void drive(std::coroutine_handle<> first, const future_base* result) {
  const running_coroutine running(result);
  driver loop{nullptr, first};
  const absl::Cleanup leave = [&loop, outer = std::exchange(innermost_driver, &loop)] {
    innermost_driver = outer;
    if (TINE_UNLIKELY(loop.abandoned.root != nullptr)) {
      loop.abandoned.outermost.destroy();
      loop.abandoned.root->cancel(broken_promise_error());
      end_chain(loop.abandoned);
    }
  };
  while (loop.next) {
    loop.running = std::exchange(loop.next, nullptr);
    loop.running.resume();
  }
}

bool would_await_itself(const coroutine_chain& chain, const future_base& source) noexcept {
  // Suspending frees this thread, unless sync_wait has started the chain here and then blocks.
  return &source == chain.spawned ||
         (chain.root != nullptr && running_coroutine::is_innermost(*chain.root) &&
          is_running_on_this_thread(source));
}

}  // namespace

void start_chain(coroutine_chain chain) {
  if (chain.spawned != nullptr) {
    chain.spawned
        ->retain();  // A forwarder may skip it, and its address must still mean this chain.
  }
  drive(chain.outermost, chain.spawned != nullptr ? chain.spawned : chain.root);
}

void end_chain(const coroutine_chain& chain) noexcept {
  if (chain.spawned != nullptr) {
    running_coroutine::forget(*chain.spawned);
    chain.spawned->release();
  }
  end_promised(*chain.root);
}

void abandon_chain(const coroutine_chain& chain) noexcept {
  if (innermost_driver != nullptr) {
    innermost_driver->abandoned = chain;
  }
}

void transfer(std::coroutine_handle<> from, std::coroutine_handle<> to) noexcept {
  driver* loop = innermost_driver;
  if (loop != nullptr && loop->running == from && !loop->next) {
    loop->next = to;
  } else {
    drive(to, nullptr);  // Some other library resumed `from`, so it does not return to a loop.
  }
}

void destroy_frame(std::coroutine_handle<> frame) noexcept {
  call_shallowly(
      [](void* address) noexcept { std::coroutine_handle<>::from_address(address).destroy(); },
      frame.address());
}

bool obeys_cancellation(const future_base& root, const std::exception_ptr& error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const task_cancelled&) {
    return (root.state.word.load() & completion::stop_requested) != 0;
  } catch (...) {
    return false;
  }
}

void suspension::resume_on(executor& target, const coroutine_chain& chain,
                           std::coroutine_handle<> suspended) {
  suspended_ = suspended;
  spawned_ = chain.spawned;
  mode = platform::read_fp_mode();
  context_.emplace();
  task_ref entry(new resumption(*this));
  executor_access::scheduler_of(target).submit(*entry, capacity_rule::ignored);
  static_cast<void>(entry.release());
}

bool suspension::resume_after(future_base& source, const coroutine_chain& chain,
                              std::coroutine_handle<> suspended) {
  if (would_await_itself(chain, source)) {
    throw_waiting_for_itself("co_await");
  }
  suspended_ = suspended;
  spawned_ = chain.spawned;
  place_ = this_worker != nullptr ? this_worker->scheduler.id : place_continuation(nullptr, source);
  mode = platform::read_fp_mode();
  context_.emplace();
  if (future_base* root = chain.root) {
    root->state.word.fetch_or(completion::suspended);  // Before cancel() can reach the source.
    depend_on(*root, source);
  }
  return try_watch(source, *this);
}

void suspension::notify(future_base& /*source*/) noexcept {
  if (std::exception_ptr refusal = failure_of([this] { queue_resumption(place_, *this); })) {
    const platform::fp_mode_scope own_mode(mode);
    resume(std::move(refusal));
  }
}

void suspension::resume(std::exception_ptr refusal) {
  refusal_ = std::move(refusal);
  const context_snapshot context = std::move(*context_);  // This object goes when the await ends.
  const context_scope scope(context);
  drive(suspended_, spawned_);
}

}  // namespace tine::detail
