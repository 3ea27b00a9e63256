#pragma once

#include <atomic>
#include <cstdint>

#include <tine/detail/compiler.hpp>
#include <tine/detail/task.hpp>

#include "io/poller_ownership.hpp"
#include "queues/call_list.hpp"
#include "queues/submission_queue.hpp"
#include "threads/victim_list.hpp"

namespace tine::detail {

/// Everywhere that a scheduler's work can wait.
struct work_queues {
  /// Misses nothing that was queued before the call and has stayed where it was. Whoever moves work
  /// from one queue to another signals it afterwards, as if it were new.
  [[nodiscard]] bool has_queued_work() const noexcept {
    const victim_list::view listed = victims.read();
    return !submissions.empty() ||
           listed.has_any([](const worker& victim) { return victim.has_work(); });
  }

  /// The same, but for the forks of joins and groups.
  [[nodiscard]] bool has_queued_tasks() const noexcept {
    return !submissions.empty() ||
           victims.read().has_any([](const worker& victim) { return victim.has_tasks(); });
  }

  /// Whether a thread that is not running yet would have something to do.
  [[nodiscard]] bool has_work() const noexcept {
    return polling.is_unattended || has_queued_work();
  }

  submission_queue<task> submissions;
  call_list calls;

  alignas(cache_line) victim_list victims;
  /// A worker may have stopped running with forks or tasks of its own still queued. Those come
  /// before new submissions. Relaxed: it changes the order of the search, not its reach.
  std::atomic<bool> has_stranded_work{false};
  /// When this many submissions have been claimed, the inboxes are checked for old ones. Relaxed.
  std::atomic<std::uint64_t> next_inbox_audit{0};
  poller_ownership polling;
};

}  // namespace tine::detail
