// Starting a coroutine, and ending it.

#include <exception>
#include <utility>

#include <tine/detail/running_task.hpp>
#include <tine/detail/suspension.hpp>
#include <tine/errors.hpp>

#include "futures/cancellation.hpp"
#include "futures/coroutine_driver.hpp"
#include "futures/self_waits.hpp"
#include "platform/fp_mode.hpp"
#include "scheduler/executor_access.hpp"

namespace tine::detail {
namespace {

/// The task that runs a spawned coroutine up to its first suspension. A cancellation of the root
/// reaches it, and so takes it out of its queue. Nobody has a future of it.
class chain_start final : public future_base, public pooled<chain_start> {
 public:
  /// It has two references: the root's, and one to be queued.
  explicit chain_start(const coroutine_chain& chain) noexcept
      : future_base(task_kind::submitted, block_kind_of<chain_start>), chain_(chain) {
    set_mode(platform::read_fp_mode());
    // Relaxed, in all three: no other thread has either state yet.
    state.word.store(state.word.load(std::memory_order_relaxed) | completion::abandoned,
                     std::memory_order_relaxed);
    retain_unshared();
    chain.root->plan.store(cancel_reach{.source = task_ref(this)}.pack(),
                           std::memory_order_relaxed);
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

}  // namespace

void run_chain(const coroutine_chain& chain) {
  drive(chain.outermost, chain.root, driven_by::caller);
}

void spawn_chain(executor& target, const coroutine_chain& chain) {
  const coroutine_chain unstarted = chain;  // The original lies in the frame.
  task* start = nullptr;
  try {
    scheduler& runs_on = executor_access::scheduler_of(target);
    chain.root->scheduler_id = runs_on.id;
    start = new chain_start(chain);
    runs_on.submit(*start, capacity_rule::applies);
  } catch (const std::exception&) {
    if (start != nullptr) {
      task_ref(start)->cancel(nullptr);
    } else {
      unstarted.outermost.destroy();
    }
    end_chain(unstarted);
    throw;
  }
}

void end_chain(const coroutine_chain& chain) noexcept {
  running_coroutine::forget(*chain.root);
  end_promised(*chain.root);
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

}  // namespace tine::detail
