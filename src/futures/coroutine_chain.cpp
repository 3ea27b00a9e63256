// Starting a coroutine, and ending it.

#include <exception>
#include <memory>
#include <utility>

#include <tine/detail/running_task.hpp>
#include <tine/detail/suspension.hpp>
#include <tine/errors.hpp>

#include "diagnostics/error_from.hpp"
#include "futures/cancellation.hpp"
#include "futures/coroutine_driver.hpp"
#include "futures/coroutine_holdings.hpp"
#include "futures/follow_up.hpp"
#include "futures/self_waits.hpp"
#include "platform/fp_mode.hpp"
#include "scheduler/tied_token.hpp"

namespace tine::detail {
namespace {

/// The task that runs a spawned coroutine up to its first suspension. Nobody has a future of it.
class chain_start final : public future_base, public pooled<chain_start> {
 public:
  explicit chain_start(const coroutine_chain& chain) noexcept
      : future_base(task_kind::submitted, block_kind_of<chain_start>), chain_(chain) {
    set_mode(platform::read_fp_mode());
    state.set_unshared(completion::abandoned);
  }

  void run_scheduled() override {
    const running_task running(*this);
    const context_snapshot context = std::move(context_);
    const context_scope scope(context);
    run_chain(chain_);
  }

  void cancel(std::exception_ptr reason) noexcept override {
    const running_task running(*this);
    const running_coroutine destroying(chain_.root);
    const context_snapshot dropped = std::move(context_);
    chain_.root->cancel(std::move(reason));
    destroy_frame(chain_.outermost);
    is_withdrawn_ = true;
  }

  /// Called when this is settled, and so after its executor has freed its place in the queue.
  void discard_result() noexcept override {
    if (is_withdrawn_) {
      end_chain(chain_);
    }
  }

 private:
  const coroutine_chain chain_;
  context_snapshot context_;
  bool is_withdrawn_ = false;
};

/// Calls `submit` with the chain's start. If this throws, the frame has been destroyed.
template <class Submit>
void submit_start(const coroutine_chain& chain, Submit submit) {
  chain_start* start = nullptr;
  try {
    start = new chain_start(chain);
    submit(*start);
  } catch (const std::exception&) {
    if (start != nullptr) {
      task_ref(start)->cancel(nullptr);
    } else {
      std::coroutine_handle(chain.outermost).destroy();
    }
    throw;
  }
}

}  // namespace

void run_chain(const coroutine_chain& chain) {
  drive(chain.outermost, chain.root, driven_by::caller);
}

void spawn_chain(destination target, const coroutine_chain& chain) {
  const coroutine_chain unstarted = chain;  // The original lies in the frame.
  future_base& root = *chain.root;
  try {
    submit_start(unstarted, [&](chain_start& start) {
      scheduler& runs_on = scheduler_of(target);
      root.scheduler_id = runs_on.id;
      if (queue_node* queue = target.queue; TINE_UNLIKELY(queue != nullptr)) {
        queue->tree.admit(*queue, start, entering::as_new, &coroutine_holdings::of(root).spawned_in,
                          &root);
        return;
      }
      start.retain_unshared();
      // Relaxed: no other thread has either state yet.
      root.plan.store(cancel_reach{.source = task_ref(&start)}.pack(), std::memory_order_relaxed);
      runs_on.submit(start, capacity_rule::applies);
    });
  } catch (const std::exception&) {
    end_chain(unstarted);
    throw;
  }
}

void spawn_child_chain(const coroutine_chain& chain) noexcept {
  const coroutine_chain unstarted = chain;
  std::exception_ptr refusal = failure_of([&] {
    submit_start(unstarted, [&](chain_start& start) {
      scheduler& runs_on = nearest_scheduler();
      unstarted.root->scheduler_id = runs_on.id;
      // On a worker it continues accepted work.
      runs_on.submit(start,
                     this_worker != nullptr ? capacity_rule::ignored : capacity_rule::applies);
    });
  });
  if (refusal != nullptr) {
    *unstarted.root->error_slot() = std::move(refusal);
    unstarted.root->state.word.fetch_and(~completion::cancelled);
    end_chain(unstarted);
  }
}

void end_chain(const coroutine_chain& chain) noexcept {
  const std::unique_ptr<coroutine_holdings> given_up_last(chain.root->holdings);
  running_coroutine::forget(*chain.root);
  end_promised(*chain.root);
}

cancel_token token_of(const coroutine_chain& chain) {
  if (chain.root == nullptr) {
    return {};
  }
  cancel_token& token = coroutine_holdings::of(*chain.root).token;
  if (!token_access::can_be_cancelled(token)) {
    auto plan = std::make_unique<cancel_plan>(
        make_token_tied_to(this_worker != nullptr ? &this_worker->scheduler : nullptr));
    token = plan->token;
    attach_plan(*chain.root, {.plan = std::move(plan)});
  }
  return token;
}

}  // namespace tine::detail
