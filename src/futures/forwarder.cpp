// Keeping a chain short in which each step returns the future of the next.
//
// Only the newest forwarder of a chain shortens it. It alone can end its destination, so the
// forwarder that watches that cannot be notified meanwhile, and can be taken apart with no lock.
// One that starts to watch too late is taken apart by the next step.

#include <atomic>
#include <cstdint>
#include <utility>

#include <tine/detail/forwarder.hpp>
#include <tine/detail/promised.hpp>

#include "futures/settling.hpp"

namespace tine::detail {

forwarder* forwarder::of(const task& source) noexcept {
  // Acquire: pairs with try_watch(), which hands over the forwarder.
  const std::uint32_t flags = source.state.word.load(std::memory_order_acquire);
  return (flags & completion::forwarded) != 0
             ? static_cast<forwarder*>(static_cast<const future_base&>(source).watched_by.load(
                   std::memory_order_relaxed))
             : nullptr;
}

void forwarder::follow(future_base& source) noexcept {
  depend_on(*destination_, source);
  watch_with_flags(source, *this, completion::watched | completion::forwarded);
}

void forwarder::skip_later_forwarders() noexcept {
  while (forwarder* later = of(*destination_)) {
    future_base& skipped = *std::exchange(destination_, later->destination_);
    // A request to cancel the skipped future holds for the steps to come. Relaxed: attach_plan()
    // reads it on this thread, or on one that a later watch has handed the destination to.
    destination_->state.word.fetch_or(
        skipped.state.word.load(std::memory_order_relaxed) & completion::stop_requested,
        std::memory_order_relaxed);
    delete later;  // That abandons the skipped future, so its end notifies nobody.
    end_promised(skipped);
  }
}

}  // namespace tine::detail
