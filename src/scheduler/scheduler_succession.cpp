// In the child of a fork(), each inherited executor gets a fresh scheduler at its first use.
//
// The inherited one has no threads, and its locks may be taken for good. So it is never used again,
// nor destroyed. It only points to its successor, as that one may in a grandchild.
//
// A simulation likewise gives each executor that it meets a fresh scheduler, the twin.

#include <memory>
#include <utility>

#include "core/options.hpp"
#include "scheduler/scheduler.hpp"
#include "scheduler/scheduler_index.hpp"

namespace tine::detail {

std::shared_ptr<scheduler> scheduler::make_stand_in(settings its_own,
                                                    std::shared_ptr<scheduler> original) {
  auto fresh = std::make_shared<scheduler>(std::move(its_own), bodies_);
  fresh->facade.store(facade.load(std::memory_order_relaxed), std::memory_order_relaxed);
  fresh->original_ = std::move(original);
  add_to_index(fresh);
  // Its registry is open, whatever became of this one's.
  if (is_registered.load(std::memory_order_relaxed)) {
    fresh->is_registered.store(true, std::memory_order_relaxed);
  } else if (threads.lifecycle.current_phase() != phase::open) {
    fresh->advance_to(threads.lifecycle.current_phase());
  }
  return fresh;
}

std::shared_ptr<scheduler> scheduler::make_twin() {
  return make_stand_in(as_simulated(config()), shared_from_this());
}

scheduler& scheduler::find_or_make_successor() {
  std::shared_ptr<scheduler>* next = successor_.load(std::memory_order_acquire);
  if (next == nullptr) {
    auto made = std::make_unique<std::shared_ptr<scheduler>>(make_stand_in(config(), nullptr));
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
