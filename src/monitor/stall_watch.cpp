#include "monitor/stall_watch.hpp"

#include <algorithm>
#include <new>
#include <optional>
#include <string>
#include <utility>

#include <absl/strings/ascii.h>

#include <tine/dump.hpp>

#include "diagnostics/log.hpp"
#include "text/formatted.hpp"

namespace tine::detail {
namespace {

// The pause after a line is `stall_after`, but within these.
constexpr std::chrono::nanoseconds shortest_log_pause = std::chrono::seconds(1);
constexpr std::chrono::nanoseconds longest_log_pause = std::chrono::seconds(10);

/// A dump is a page long, and takes the monitor a moment. A guess.
constexpr std::chrono::minutes dump_pause{1};

std::string in_milliseconds(std::chrono::nanoseconds duration) {
  return with_unit(std::chrono::floor<std::chrono::milliseconds>(duration));
}

const char* occupation_of(const worker& stalled) noexcept {
  if (stalled.doing == activity::blocked) {
    return "is blocked in managed_block or one of tine's waits";
  }
  switch (stalled.probe.read_state()) {
    case platform::thread_probe::state::runnable:
      return "is computing";
    case platform::thread_probe::state::asleep:
      return stalled.probe.awaited_mutex() ? "is waiting for a mutex" : "is asleep";
    case platform::thread_probe::state::unknown:
      break;
  }
  return "is in it";
}

}  // namespace

void stall_watch::look() noexcept try {
  const clock::time_point now = clock::now();
  const std::chrono::nanoseconds stall_after = threads_.config().stall_after;
  if (stall_after.count() == 0 || now < next_look_) {
    return;
  }
  next_look_ = now + stall_tick / 2;
  const std::vector<worker*> records = threads_.records.list();
  reported_turns_.resize(records.size());
  std::optional<stall> longest;
  int found = 0;
  for (const worker* record : records) {
    // Even while it may not log: the first look at a turn starts the clock of an untimed task.
    const worker_meter::turn turn = record->meter.look();
    std::uint32_t& reported = reported_turns_[static_cast<std::size_t>(record->number)];
    if (turn.age < stall_after || now < next_log_ ||
        (!threads_.config().calls_can_stall && record->is_in_call()) ||
        std::exchange(reported, turn.heartbeat) == turn.heartbeat) {
      continue;
    }
    ++found;
    if (!longest || turn.age > longest->turn.age) {
      longest = {record, turn};
    }
  }
  if (longest) {
    next_log_ = now + std::clamp(stall_after, shortest_log_pause, longest_log_pause);
    const bool has_dump = now >= next_dump_;
    next_dump_ = has_dump ? now + dump_pause : next_dump_;
    report(*longest, found - 1, has_dump ? "\n" + dump_tasks() : "");
  }
} catch (const std::bad_alloc&) {
  return;  // The next look tries again.
}

void stall_watch::report(const stall& longest, int others, const std::string& dump) const {
  const label_text& label = longest.turn.label;
  log(severity::warning,
      "executor %s, worker %d: %s has been running for %s, and thread %d %s%s; if that is "
      "expected, raise stall_after%s",
      in_quotes(threads_.config().name), longest.record->number,
      label.size == 0 ? "a task with no label"
                      : "task " + in_quotes({label.bytes.data(), label.size}),
      in_milliseconds(longest.turn.age), longest.record->probe.id(), occupation_of(*longest.record),
      others == 0 ? "" : formatted("; %d more stalled too", others),
      absl::StripTrailingAsciiWhitespace(absl::string_view(dump)));
}

}  // namespace tine::detail
