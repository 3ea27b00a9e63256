#include "trace/recorder.hpp"

#include <algorithm>
#include <exception>
#include <mutex>
#include <new>
#include <stdexcept>
#include <vector>

#include <tine/detail/first_failure.hpp>

#include "diagnostics/log.hpp"
#include "scheduler/scheduler.hpp"
#include "scheduler/scheduler_index.hpp"
#include "sync/per_process.hpp"
#include "trace/chrome_trace.hpp"
#include "trace/report.hpp"

namespace tine::detail {
namespace {

// The pause between samples of the queues grows with the recording, between these. Guesses.
constexpr elapsed shortest_sampling_pause = std::chrono::microseconds(500);
constexpr elapsed longest_sampling_pause = std::chrono::milliseconds(50);

/// The running recorders. `mutex` comes before the stripes, the scheduler index and the thread sets
/// in the order of locking.
struct recorder_list {
  /// A copy of the list, for the workers that share this lock.
  struct alignas(cache_line) stripe {
    std::mutex mutex;
    std::vector<recorder*> running;
  };

  std::mutex mutex;
  std::vector<recorder*> running;
  std::array<stripe, recorder::stripes> stripes;
};

constinit per_process<recorder_list> recorders;

std::size_t stripe_of(executor_id executor, int worker_number) noexcept {
  constexpr std::size_t stride = 11;  // Keeps apart the first workers of neighbouring executors.
  return (static_cast<std::size_t>(executor) * stride + static_cast<std::size_t>(worker_number)) %
         recorder::stripes;
}

void tell_recorders(const worker& source, worker_event event, std::string_view label) noexcept {
  const std::size_t index = stripe_of(source.scheduler.id, source.number);
  recorder_list::stripe& stripe = recorders.get().stripes[index];
  const std::lock_guard lock(stripe.mutex);
  for (recorder* each : stripe.running) {
    each->note(index, source, event, label);
  }
}

template <class Action>
void for_each_recorder(Action action) {
  if (recorder_list* list = recorders.find()) {
    const std::lock_guard lock(list->mutex);
    std::for_each(list->running.begin(), list->running.end(), action);
  }
}

void record_last_stats(const scheduler& ending) noexcept try {
  if (!ending.is_left_in_parent()) {
    for_each_recorder([&](recorder* each) { each->note_last_stats(ending.id, ending); });
  }
} catch (const std::bad_alloc&) {
  return;  // The report shows the figures that it has.
}

}  // namespace

recorder::recorder(const recording_options& options)
    : trace_("trace", options.trace_path),
      report_("report", options.report_path),
      budget_(trace_.is_wanted() ? options.max_events : 0) {
  if (!trace_.is_wanted() && !report_.is_wanted()) {
    throw std::invalid_argument("tine: a recording needs a trace_path or a report_path");
  }
  if (trace_.is_same_as(report_)) {
    throw std::invalid_argument("tine: the trace and the report cannot both go to " +
                                in_quotes(options.trace_path));
  }
  recorder_list& list = recorders.get();
  try {
    const std::lock_guard lock(list.mutex);
    for_each_scheduler([this](executor_id id, const scheduler& scheduler) {
      executor_stats now = scheduler.stats();
      if (executor_capture* kept = capture_of(id, now)) {
        kept->before = std::move(now);
      }
    });
    list.running.push_back(this);
    for (recorder_list::stripe& stripe : list.stripes) {
      const std::lock_guard stripe_lock(stripe.mutex);
      stripe.running.push_back(this);
    }
    active_observer = tell_recorders;
    scheduler_end_observer = record_last_stats;
    sampler_traits_.signals = platform::signal_mask::all_asynchronous();
    sampler_ = platform::thread("tine-record", sampler_traits_, [this] { sample_until_stopped(); });
  } catch (...) {
    detach();
    throw;
  }
}

recorder::~recorder() { detach(); }

void recorder::detach() noexcept {
  stop_sampling_.unpark();
  sampler_ = {};
  recorder_list& list = recorders.get();
  const std::lock_guard lock(list.mutex);
  std::erase(list.running, this);
  for (recorder_list::stripe& stripe : list.stripes) {
    const std::lock_guard stripe_lock(stripe.mutex);
    std::erase(stripe.running, this);
  }
  if (list.running.empty()) {
    active_observer = nullptr;
    scheduler_end_observer = nullptr;
  }
}

recording_summary recorder::finish() {
  {
    const std::lock_guard lock(recorders.get().mutex);
    for_each_scheduler(
        [this](executor_id id, const scheduler& scheduler) { note_last_stats(id, scheduler); });
  }
  detach();
  captured_.length = clock::now() - began_;
  gather_lanes();

  first_failure failure;
  failure.attempt([&] { trace_.write([&](std::ostream& out) { write_trace(out, captured_); }); });
  report_.write([&](std::ostream& out) { write_report(out, captured_); });
  failure.rethrow();
  if (captured_.trace.dropped_events > 0) {
    log(severity::warning, "the trace holds the first %d events; %d more were dropped",
        captured_.trace.events, captured_.trace.dropped_events);
  }
  return captured_.trace;
}

void recorder::note(std::size_t stripe, const worker& source, worker_event event,
                    std::string_view label) noexcept {
  note_in(lane_sets_[stripe], {source.scheduler.id, source.number}, event, label,
          clock::now() - began_);
}

void recorder::note_in(lane_set& set, lane_key key, worker_event event, std::string_view label,
                       elapsed time) noexcept {
  try {
    auto found = set.lanes.find(key);
    if (found == set.lanes.end() && lanes_made_ < capture::max_lanes &&
        lanes_made_++ < capture::max_lanes) {
      found = set.lanes.try_emplace(key, budget_).first;
    }
    if (found != set.lanes.end()) {
      found->second.note(event, label, time);
      return;
    }
  } catch (const std::bad_alloc&) {  // It is counted like any other that found no room.
  }
  const bool would_be_kept = event != worker_event::task_begin &&
                             event != worker_event::block_begin && event != worker_event::label;
  set.events_without_lane += would_be_kept ? 1 : 0;
}

/// A task that outlasts the recording at both ends makes no event of its own.
void recorder::note_outlasting_tasks() {
  for (const auto& [id, executor] : captured_.executors) {
    for (const worker_stats& seen : executor.after.workers) {
      lane_set& set = lane_sets_[stripe_of(id, seen.number)];
      const bool is_blocked = seen.state == worker_state::blocked;
      const bool is_in_task =
          is_blocked || seen.state == worker_state::rescued || seen.running_for.count() > 0;
      const auto found = set.lanes.find({id, seen.number});
      if (found != set.lanes.end() && seen.running_for > executor.after.taken_at - began_) {
        found->second.close_within_task(seen.label, captured_.length);
      }
      if (!is_in_task || found != set.lanes.end()) {
        continue;
      }
      note_in(set, {id, seen.number}, worker_event::task_begin, {}, {});
      note_in(set, {id, seen.number}, worker_event::label, seen.label, {});
      if (is_blocked) {
        note_in(set, {id, seen.number}, worker_event::block_begin, {}, {});
      }
    }
  }
}

void recorder::gather_lanes() {
  note_outlasting_tasks();
  std::uint64_t dropped = 0;
  for (lane_set& set : lane_sets_) {
    captured_.events_without_lane += set.events_without_lane;
    for (auto& [key, closing] : set.lanes) {
      closing.close(captured_.length);
      const auto owner = captured_.executors.find(key.first);
      if (owner == captured_.executors.end()) {
        captured_.events_without_lane += closing.events.size() + closing.dropped_events;
        continue;
      }
      captured_.trace.events += closing.events.size();
      dropped += closing.dropped_events;
      owner->second.lanes.emplace(key.second, std::move(closing));
    }
  }
  captured_.trace.dropped_events = trace_.is_wanted() ? dropped + captured_.events_without_lane : 0;
  std::erase_if(captured_.executors, [](const auto& entry) { return entry.second.lanes.empty(); });
  for (auto& [id, executor] : captured_.executors) {
    executor.depth.cover(captured_.length);
  }
}

/// Null if there is no room for it.
executor_capture* recorder::capture_of(executor_id id, const executor_stats& seen) {
  if (!captured_.executors.contains(id) && captured_.executors.size() >= capture::max_executors) {
    return nullptr;
  }
  const auto [entry, is_new] = captured_.executors.try_emplace(id);
  if (is_new) {  // Unless the caller knows better, it was made since the last sample.
    executor_capture& kept = entry->second;
    kept.before.name = seen.name;
    kept.before.kind = seen.kind;
    kept.before.taken_at = last_sampled_;
    kept.after = kept.before;
  }
  return &entry->second;
}

void recorder::note_last_stats(executor_id id, const scheduler& scheduler) {
  executor_stats now = scheduler.stats();
  if (executor_capture* kept = capture_of(id, now)) {
    kept->before.name = now.name;  // It may have been configured since.
    kept->before.kind = now.kind;
    kept->after = std::move(now);
  } else {
    ++captured_.dropped_executors;
  }
}

void recorder::note_profile(std::string_view name, const parallelism_profile& measured) {
  if (captured_.profiles.size() < capture::max_profiles) {
    captured_.profiles.emplace_back(name, measured);
  } else {
    ++captured_.dropped_profiles;
  }
}

void recorder::sample_until_stopped() noexcept {
  elapsed pause{};
  do {
    pause = std::clamp(sample_queues() / std::int64_t{2 * timeline<depth_slice>::capacity},
                       shortest_sampling_pause, longest_sampling_pause);
  } while (!stop_sampling_.park(clock::now() + pause) && platform::idle_threads_may_stay);
}

/// Returns the time of the sample.
elapsed recorder::sample_queues() noexcept {
  const std::lock_guard lock(recorders.get().mutex);
  const elapsed now = clock::now() - began_;
  try {
    for_each_scheduler([&](executor_id id, const scheduler& scheduler) {
      const executor_stats counts = scheduler.counts();
      if (executor_capture* kept = capture_of(id, counts)) {
        kept->depth.at(now).absorb({counts.queued});
      }
    });
    last_sampled_ = began_ + now;
  } catch (const std::bad_alloc&) {  // The chart bridges a missing sample.
  }
  return now;
}

void record_profile(std::string_view name, const parallelism_profile& measured) {
  for_each_recorder([&](recorder* each) { each->note_profile(name, measured); });
}

}  // namespace tine::detail
