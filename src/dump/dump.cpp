// Gathers a dump from the table of waits, and from each scheduler's workers and counts.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <tine/dump.hpp>

#include "admission/queue_tree.hpp"
#include "dump/for_debuggers.hpp"
#include "dump/wait_graph.hpp"
#include "dump/work_groups.hpp"
#include "metrics/sampler.hpp"
#include "scheduler/scheduler_index.hpp"
#include "text/formatted.hpp"
#include "waits/wait_table.hpp"
#include "workers/blocked_thread.hpp"

namespace tine::detail {
namespace {

// These keep a dump to about a page.
constexpr std::size_t most_cycles = 3;
constexpr std::size_t most_of_a_cycle = 10;

// Groups are told apart by the addresses of their words.
constexpr const char* a_task = "task";
constexpr const char* a_coroutine = "coroutine";
constexpr const char* a_thread = "thread";
constexpr const char* is_queued = "queued";

std::string_view text_of(const label_text& label) noexcept {
  return {label.bytes.data(), label.size};
}

const char* doing_of(const task& awaited) noexcept {
  return awaited.kind == task_kind::promised
             ? for_debuggers.wording.at(static_cast<std::size_t>(awaited.subject))
             : "waiting for a task";
}

/// The age of the oldest task from outside whose wait is being timed.
std::optional<std::chrono::nanoseconds> age_of_queue(scheduler& pool) {
  std::optional<std::chrono::nanoseconds> age;
  if (!pool.is_twin()) {  // The stamps are in real time.
    pool.queues.submissions.read_oldest(
        [](const task& entry) { return entry.sampling_level != 0 && !entry.state.is_claimed(); },
        [&](const task& oldest) { age = time_since_stamp(oldest, clock::now()); });
  }
  return age;
}

class census {
 public:
  census() {
    visit_waits([this](const noted_wait& wait, const void* slot) { add_wait(wait, slot); });
    for (std::shared_ptr<scheduler> each = next_scheduler(executor_id::none); each != nullptr;
         each = next_scheduler(each->id)) {
      add_scheduler(*each);
    }
  }

  [[nodiscard]] std::string describe() const {
    if (groups_.total() == 0) {
      return "No task is running, queued or waiting.\n" + timers_;
    }
    std::string text = formatted("Tasks: %d running, %d queued and %d waiting.\n", running_,
                                 queued_, groups_.total() - running_ - queued_);
    const std::vector<wait_graph::cycle> cycles = graph_.find_cycles(most_cycles);
    for (const wait_graph::cycle& each : cycles) {
      text += describe(each);
    }
    return text + (cycles.empty() ? "" : "All tasks:\n") + groups_.describe_all(names_) + timers_;
  }

 private:
  void add_wait(const noted_wait& wait, const void* slot) {
    if (wait.simulation != 0 && wait.simulation != newest_simulation) {
      return;  // It could not be cancelled, and would only confuse a later test's dump.
    }
    // Relaxed: see simulated_time.
    const std::chrono::nanoseconds age =
        (wait.simulation != 0 ? simulated_time.load(std::memory_order_relaxed) : now_) - wait.since;
    sighting seen{
        .noun = a_coroutine,
        .doing = is_queued,
        .place = wait.place,
        .site = wait.site,
        .label = wait.marks != nullptr ? text_of(wait.marks->label.text) : std::string_view(),
        .age = age};
    if (wait.is_thread) {
      const worker* record = static_cast<const blocked_thread&>(wait).record;
      seen.noun = record != nullptr ? a_task : a_thread;
      waiting_workers_.insert(record);
    } else if (wait.awaited == nullptr || wait.awaited->state.has_any(completion::done)) {
      groups_.add(seen);
      ++queued_coroutines_[wait.place];
      ++queued_;
      return;
    }
    seen.doing = doing_of(*wait.awaited);
    graph_.add(wait, slot, groups_.add(seen), seen.label, age);
  }

  void add_scheduler(scheduler& pool) {
    const executor_stats counts = pool.counts();
    names_.emplace(pool.id, counts.name);
    add_queued({.noun = a_task,
                .doing = "queued in a task_queue",
                .place = pool.id,
                .count = queue_tree::count_backlog_of(pool)});
    if (counts.delayed != 0) {
      timers_ += formatted("%d timer%s pending on %s\n", counts.delayed,
                           counts.delayed == 1 ? " is" : "s are", in_quotes(counts.name));
    }
    for (const worker* record : pool.threads.records.list()) {
      add_worker(pool, *record);
    }
    const std::uint64_t counted_elsewhere =
        queued_coroutines_[pool.id] + queue_tree::count_turns_of(pool);
    add_queued(
        {.noun = a_task,
         .doing = is_queued,
         .place = pool.id,
         .age = age_of_queue(pool),
         .count = counts.queued - std::min<std::uint64_t>(counts.queued, counted_elsewhere)});
  }

  void add_worker(const scheduler& pool, const worker& record) {
    const worker_meter::turn turn = record.meter.look();
    if (turn.heartbeat % 2 == 0 || waiting_workers_.contains(&record)) {
      return;
    }
    const activity doing = record.doing;
    const bool is_running = doing != activity::blocked && doing != activity::rescued;
    running_ += is_running ? 1 : 0;
    groups_.add({.noun = a_task,
                 .doing = is_running ? "running"
                          : doing == activity::blocked
                              ? "blocked in managed_block, a join or a wait"
                              : "asleep without managed_block",
                 .place = pool.id,
                 .label = text_of(turn.label),
                 .age = pool.is_twin() ? std::nullopt : std::optional(turn.age)});
  }

  void add_queued(const sighting& seen) {
    if (seen.count != 0) {
      groups_.add(seen);
      queued_ += seen.count;
    }
  }

  [[nodiscard]] std::string describe(const wait_graph::cycle& members) const {
    std::string text =
        formatted("A cycle of %d wait%s. Each is held up by the next, and the last by the first:\n",
                  members.size(), members.size() == 1 ? "" : "s");
    for (const wait_graph::node* each :
         std::span(members).first(std::min(members.size(), most_of_a_cycle))) {
      text += groups_.describe_one(each->group, each->label, each->age, names_);
    }
    return text;
  }

  const clock::time_point now_ = platform::coarse_now();
  work_groups groups_;
  wait_graph graph_;
  executor_names names_;
  std::string timers_;
  std::unordered_set<const worker*> waiting_workers_;
  std::map<executor_id, std::uint64_t> queued_coroutines_;
  std::uint64_t running_ = 0;
  std::uint64_t queued_ = 0;
};

}  // namespace
}  // namespace tine::detail

std::string tine::dump_tasks() { return detail::census().describe(); }
