// In the child of a fork(), each inherited executor gets a fresh scheduler at its first use.
//
// The inherited one has no threads, and its locks may be taken for good. So it is never used again,
// nor destroyed. It only points to its successor, as that one may in a grandchild.

#include <memory>

#include "scheduler/scheduler.hpp"
#include "scheduler/scheduler_index.hpp"

namespace tine::detail {

scheduler& scheduler::find_or_make_successor() {
  std::shared_ptr<scheduler>* next = successor_.load(std::memory_order_acquire);
  if (next == nullptr) {
    auto made = std::make_unique<std::shared_ptr<scheduler>>(
        std::make_shared<scheduler>(config(), bodies_));
    scheduler& fresh = **made;
    fresh.facade.store(facade.load(std::memory_order_relaxed), std::memory_order_relaxed);
    add_to_index(*made);
    // The child's registry is open, whatever became of the parent's.
    if (is_registered.load(std::memory_order_relaxed)) {
      fresh.is_registered.store(true, std::memory_order_relaxed);
    } else if (threads.lifecycle.current_phase() != phase::open) {
      fresh.advance_to(threads.lifecycle.current_phase());
    }
    if (successor_.compare_exchange_strong(next, made.get(), std::memory_order_acq_rel)) {
      next = made.release();
    }
  }
  return (*next)->in_this_process();
}

std::shared_ptr<scheduler> scheduler::take_successor() noexcept {
  std::shared_ptr<scheduler>* next = successor_.load(std::memory_order_acquire);
  if (next == nullptr) {
    return nullptr;
  }
  return (*next)->is_left_in_parent() ? (*next)->take_successor() : std::move(*next);
}

}  // namespace tine::detail
