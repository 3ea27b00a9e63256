#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/worker_meter.hpp"
#include "trace/timeline.hpp"

namespace tine::detail {

struct trace_event {
  enum class kind : std::uint8_t { task, blocked, steal, rescued, label };

  kind what;
  elapsed begin;
  elapsed length{};
  std::string label{};
};

/// How many events a recording may still keep. Relaxed: it only counts.
class event_budget {
 public:
  explicit event_budget(std::size_t events) noexcept : limit_(events) {}

  bool take_one() noexcept {
    return taken_.load(std::memory_order_relaxed) < limit_ &&
           taken_.fetch_add(1, std::memory_order_relaxed) < limit_;
  }

 private:
  const std::size_t limit_;
  std::atomic<std::size_t> taken_{0};
};

struct activity_slice {
  void absorb(const activity_slice& next) noexcept {
    in_tasks += next.in_tasks;
    blocked += next.blocked;
    steals += next.steals;
    rescues += next.rescues;
  }

  elapsed in_tasks{};
  elapsed blocked{};
  std::uint32_t steals = 0;
  std::uint32_t rescues = 0;
};

struct label_total {
  void absorb(const label_total& more) noexcept {
    tasks += more.tasks;
    time += more.time;
    longest = std::max(longest, more.longest);
  }

  std::uint64_t tasks = 0;
  elapsed time{};
  elapsed longest{};
};

/// What one worker did. Only `events` is ever cut short: the summaries cover the whole recording.
class lane {
 public:
  static constexpr std::size_t max_labels = 64;

  explicit lane(event_budget& budget) : budget_(budget) {}

  /// `text` is the label, if the event is one. `now` never goes back. Throws std::bad_alloc.
  void note(worker_event event, std::string_view text, elapsed now);

  /// Ends whatever is still running.
  void close(elapsed now);

  /// The same for a worker whose task began before the recording, and is still running.
  void close_within_task(std::string_view label, elapsed now);

  std::deque<trace_event> events;  ///< In the order in which they ended.
  std::uint64_t dropped_events = 0;
  timeline<activity_slice> activity;
  std::map<std::string, label_total, std::less<>> labels;  ///< Unlabelled tasks are under "".
  label_total further_labels;                              ///< Those beyond max_labels.

 private:
  void begin(trace_event::kind what, elapsed now);
  void end(trace_event::kind what, elapsed now);
  void end_unseen(trace_event::kind what, std::string_view label, elapsed now);
  void conclude(trace_event ended, elapsed now);
  void note_label(std::string_view label, elapsed now);
  void account_until(elapsed now, trace_event::kind spent_in) noexcept;
  void keep(trace_event event);

  event_budget& budget_;
  std::vector<trace_event> open_;  // Outermost first.
  elapsed accounted_until_{};
};

}  // namespace tine::detail
