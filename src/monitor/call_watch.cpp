#include "monitor/call_watch.hpp"

#include <algorithm>
#include <new>
#include <utility>

namespace tine::detail {
namespace {

// Guesses.
/// How long a call may hold a worker's place while tasks wait for one.
constexpr std::chrono::milliseconds longest_call_on_a_worker{10};
/// Thousands of calls may be asleep, and each costs a system call to look at.
constexpr std::uint64_t looks_per_look_at_a_sleeper = 16;
/// Asking /proc about a new thread is slow, and delays the start of the next.
constexpr int state_reads_per_cpu = 4;
constexpr std::chrono::microseconds least_use_when_awake{50};

}  // namespace

call_watch::urgency call_watch::look() noexcept try {
  const call_list::backlog calls = pool_.queues.calls.review(2 * call_rule::most_at_once);
  const call_threads::traffic traffic = pool_.threads.calls.read_traffic();
  call_observation seen{.now = clock::now(),
                        .overdue = calls.overdue,
                        .oldest = calls.oldest,
                        .is_recursing = std::exchange(handovers_, traffic.nested) != traffic.nested,
                        .awake = pool_.threads.count.read().searching(),
                        .on_their_way = traffic.on_their_way,
                        .parallelism = pool_.threads.count.parallelism()};
  const bool do_tasks_wait = pool_.queues.polling.is_unattended || pool_.has_waiting_tasks();
  if (calls.is_waiting || do_tasks_wait) {
    records_ = pool_.threads.records.list(records_);
    readings_.resize(records_.size());
    ++looks_;
    state_reads_left_ = state_reads_per_cpu * seen.parallelism;
    for (worker* record : records_) {
      reading& last = readings_[static_cast<std::size_t>(record->number)];
      if (std::exchange(last.turn, record->turn()) != record->turn()) {
        last.turn_seen_at = seen.now;
        last.is_asleep = false;
      } else if (do_tasks_wait && record->is_in_call() &&
                 seen.now - last.turn_seen_at >= longest_call_on_a_worker) {
        pool_.threads.calls.leave_to_its_call(*record);
      }
      if (calls.is_waiting) {
        observe(*record, seen);
      }
    }
  }
  last_look_ = seen.now;
  const int wanted = rule_.threads_to_send(seen);
  send_threads(wanted);
  if (!calls.is_waiting) {
    return urgency::none;
  }
  return !seen.is_recursing && (wanted > 0 || seen.awake < seen.parallelism) ? urgency::high
                                                                             : urgency::routine;
} catch (const std::bad_alloc&) {
  send_threads(1);  // No call may wait for ever.
  return urgency::routine;
}

void call_watch::observe(worker& record, call_observation& into) noexcept {
  reading& last = readings_[static_cast<std::size_t>(record.number)];
  const std::uint64_t ended = record.counts.completed.read_calls();
  const std::uint64_t started = record.counts.started.read_calls();
  const bool runs_calls = started > last.ended;
  const bool is_new_to_calls = last.started == last.ended && ended == last.ended;
  into.started += started - std::exchange(last.started, started);
  into.ended += ended - std::exchange(last.ended, ended);
  const activity doing = record.doing;
  const bool is_passed_over =
      last.is_asleep &&
      (looks_ + static_cast<std::uint64_t>(record.number)) % looks_per_look_at_a_sleeper != 0;
  if (!runs_calls || doing == activity::idle || doing == activity::blocked) {
    last.is_asleep = false;
    return;
  }
  if (is_passed_over) {
    ++into.asleep;
    return;
  }
  const std::chrono::nanoseconds total = record.probe.cpu_time().value_or(last.cpu_time);
  const std::chrono::nanoseconds used = total - std::exchange(last.cpu_time, total);
  const std::chrono::nanoseconds elapsed = into.now - last_look_;
  into.cpu_time += std::clamp(used, std::chrono::nanoseconds(), elapsed);
  if (is_new_to_calls) {
    return;  // It is awake now even if its call is about to sleep.
  }
  if (used.count() == 0 && last.is_asleep) {
    ++into.asleep;
  } else {
    using state = platform::thread_probe::state;
    const state found = 2 * used > elapsed         ? state::runnable
                        : --state_reads_left_ >= 0 ? record.probe.read_state()
                                                   : state::unknown;
    last.is_asleep = found == state::unknown ? used < least_use_when_awake : found == state::asleep;
    into.awake += last.is_asleep ? 0 : 1;
  }
}

void call_watch::send_threads(int count) noexcept {
  dispatch outcome = dispatch::sent;
  for (; count > 0 && outcome == dispatch::sent; --count) {
    outcome = pool_.threads.calls.send({.drains = true});
  }
  if (outcome == dispatch::refused) {
    pool_.queues.calls.offer_to_waiters();
  }
}

}  // namespace tine::detail
