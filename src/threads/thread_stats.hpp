#pragma once

#include <cstdint>
#include <system_error>

#include <tine/executor_stats.hpp>

#include "threads/thread_lock.hpp"

namespace tine::detail {

struct thread_troubles {
  void note_refusal(std::error_code cause) noexcept {
    ++refused_threads;
    last_refusal = cause;
  }

  std::uint64_t uncompensated = 0;
  std::uint64_t refused_threads = 0;
  std::error_code last_refusal;
};

/// What has happened to a scheduler's threads. The thread set's mutex guards it.
struct thread_events {
  int peak_threads = 0;
  std::uint64_t started_threads = 0;
  std::uint64_t rescues = 0;
  std::uint64_t lock_waits = 0;
  thread_troubles troubles;
};

/// The part of an executor's stats that is about its threads.
[[nodiscard]] executor_stats read_thread_stats(const thread_set& set, const thread_lock& held);

[[nodiscard]] thread_troubles read_troubles(thread_set& set) noexcept;

/// Rises when a worker ends anything but a call.
[[nodiscard]] std::int64_t count_ended_turns(thread_set& set) noexcept;

/// With those that are leaving.
[[nodiscard]] int count_threads(thread_set& set) noexcept;

}  // namespace tine::detail
