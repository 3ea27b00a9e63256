// Telling everyone concerned that a future has its result.
//
// A watcher sets completion::watched and the producer sets completion::done. Both change the one
// word, so exactly one of them sees the other's flag, and that one makes the notification.

#include "futures/settling.hpp"

#include <tine/detail/promised.hpp>
#include <tine/detail/shallow_call.hpp>

#include "forkjoin/forks.hpp"
#include "futures/cancellation.hpp"
#include "platform/process.hpp"
#include "sync/completion_wait.hpp"

namespace tine::detail {
namespace {

/// The watcher's handle keeps the source until it has been notified. It may settle another future,
/// and so on down a chain of any length.
void notify_watcher(future_base& source) noexcept {
  call_shallowly(
      [](void* argument) noexcept {
        auto& ended = *static_cast<future_base*>(argument);
        ended.watched_by.load(std::memory_order_relaxed)->notify(ended);
      },
      &source);
}

}  // namespace

void settle(task& ended) noexcept {
  const std::uint32_t before = ended.state.finish();
  if (TINE_UNLIKELY((before & completion::planned) != 0)) {
    take_plan(static_cast<future_base&>(ended));
  }
  if ((before & completion::abandoned) != 0) {
    ended.discard_result();
  } else if (TINE_UNLIKELY((before & completion::watched) != 0)) {
    notify_watcher(static_cast<future_base&>(ended));
  }
}

bool try_watch(future_base& source, watcher& waiting, std::uint32_t flags) noexcept {
  if (source.state.is_done()) {
    return false;
  }
  source.watched_by.store(&waiting, std::memory_order_relaxed);
  return (source.state.word.fetch_or(flags) & completion::done) == 0;
}

bool try_unwatch(future_base& source) noexcept {
  return (source.state.word.fetch_and(~completion::watched) & completion::done) == 0;
}

void watch(future_base& source, watcher& waiting) noexcept {
  watch_with_flags(source, waiting, completion::watched);
}

void watch_with_flags(future_base& source, watcher& waiting, std::uint32_t flags) noexcept {
  if (!try_watch(source, waiting, flags)) {
    source.watched_by.store(&waiting, std::memory_order_relaxed);
    notify_watcher(source);
  }
}

void require_watchable(const future_base& source) {
  if (is_left_in_parent(source) && !source.state.is_done()) {
    throw_left_in_parent();
  }
}

void begin_promised(future_base& made, executor_id home) noexcept {
  made.scheduler_id = home;
  made.generation = process_generation;
  made.retain_unshared();
}

void end_promised(future_base& ended) noexcept {
  take_plan(ended);  // First, or plans could pile up references to a source that is used again.
  settle(ended);
  ended.release();
}

}  // namespace tine::detail
