#include "threads/launcher.hpp"

#include <algorithm>
#include <string>
#include <system_error>
#include <utility>

#include "platform/process.hpp"
#include "platform/thread_starter.hpp"
#include "threads/thread_set.hpp"
#include "threads/thread_traits.hpp"

namespace tine::detail {
namespace {

// The pause after the system refuses a thread doubles between these. Guesses.
constexpr std::chrono::nanoseconds first_back_off = std::chrono::milliseconds(1);
constexpr std::chrono::nanoseconds longest_back_off = std::chrono::milliseconds(250);

/// Only for a handler of what creating a thread throws.
std::error_code cause_of_refusal() noexcept try {
  throw;
} catch (const std::system_error& refusal) {
  return refusal.code();
} catch (...) {
  return std::make_error_code(std::errc::not_enough_memory);
}

}  // namespace

void launcher::choose_traits(const thread_lock& /*held*/) {
  set_thread_traits(set_.config(), worker_traits_, monitor_traits_);
}

void launcher::ensure_a_monitor(const thread_lock& /*held*/) {
  if (!monitor_) {
    platform::renew_exit_watch();
    monitor_ = platform::thread(platform::thread_name(set_.config().name, "mon"), monitor_traits_,
                                [this, shared = set_.host.share()] { set_.host.run_monitor(); });
  }
}

void launcher::ensure_a_thread(thread_lock& held) {
  if (threads_ == 0) {
    start(held, {});
    set_.count.clear(headcount::flag::saturated);
  }
}

bool launcher::try_start(thread_lock& held, call_assignment assignment) noexcept {
  if (clock::now() < next_attempt_) {
    return false;
  }
  try {
    start(held, assignment);
    return true;
  } catch (const std::exception&) {
    back_off(held);
    return false;
  }
}

void launcher::start(thread_lock& held, call_assignment assignment) {
  worker* record = nullptr;
  try {
    // The monitor comes first, because it is what retries when a later thread is refused.
    ensure_a_monitor(held);
    record = &set_.records.take(held);
    set_.places.activate(held, *record, assignment);
    // The first is created at once, since a task is refused if it cannot be.
    if (++threads_ == 1 || !held.start_later(*record)) {
      hand_over(held, *record, create_thread(*record));
    }
  } catch (const std::exception&) {
    set_.events.troubles.note_refusal(cause_of_refusal());
    if (record != nullptr) {
      withdraw(held, *record);
    }
    throw;
  }
}

bool launcher::finish_start(worker& record) noexcept {
  try {
    platform::thread created = create_thread(record);
    thread_lock held(set_);
    hand_over(held, record, std::move(created));
    return true;
  } catch (const std::exception&) {
    thread_lock held(set_);
    set_.events.troubles.note_refusal(cause_of_refusal());
    withdraw(held, record);
    back_off(held);
    set_.waker.respond(held);  // Others have counted on this thread meanwhile.
    set_.lifecycle.check_quiescence(held);
    return false;
  }
}

platform::thread launcher::create_thread(worker& record) {
  return {platform::thread_name(set_.config().name, std::to_string(record.number)), worker_traits_,
          [this, &record] {
            // Until hand_over(). By then a first thread's task is queued, too.
            record.parking.park(no_deadline);
            set_.host.run_worker(record);
          },
          [this, &record, shared = set_.host.share(), generation = process_generation] {
            if (generation == process_generation) {  // Not in the child of a fork().
              leave(record);
            }
          }};
}

void launcher::hand_over(thread_lock& held, worker& record, platform::thread created) noexcept {
  record.thread = std::move(created);
  held.unpark_later(record.parking);
  set_.events.peak_threads = std::max(set_.events.peak_threads, threads_);
  ++set_.events.started_threads;
  set_.host.on_worker_started();
  set_.monitor.watch_for_stalls(held);
  start_back_off_ = {};
}

void launcher::withdraw(const thread_lock& held, worker& record) noexcept {
  set_.places.deactivate(held, record, !record.assignment);
  set_.records.give_back(held, record);
  if (--threads_ == 0) {
    set_.queues.submissions.shut_gate();
  }
}

void launcher::back_off(const thread_lock& /*held*/) noexcept {
  start_back_off_ = std::clamp(2 * start_back_off_, first_back_off, longest_back_off);
  next_attempt_ = clock::now() + start_back_off_;
}

bool launcher::try_uncount_idle_thread(const thread_lock& /*held*/) noexcept {
  if (threads_ == 1) {
    // From here on, a submitter must get a thread before its task is accepted.
    set_.queues.submissions.shut_gate();
    if (!set_.queues.submissions.empty()) {
      return false;  // That task's submitter is about to wake this thread.
    }
  }
  --threads_;
  ++leaving_;
  return true;
}

void launcher::resign(worker& self) noexcept {
  thread_lock held(set_);
  strike_off(held, self, false);
}

void launcher::decline(worker& self, bool searching) noexcept {
  thread_lock held(set_);
  const clock::time_point now = clock::now();
  decline_back_off_ = now < next_attempt_ + longest_back_off
                          ? std::clamp(2 * decline_back_off_, first_back_off, longest_back_off)
                          : first_back_off;
  next_attempt_ = now + decline_back_off_;
  strike_off(held, self, searching);
}

void launcher::strike_off(thread_lock& held, worker& self, bool searching) noexcept {
  set_.places.deactivate(held, self, searching);
  ++leaving_;
  if (--threads_ == 0) {
    set_.queues.submissions.shut_gate();
  }
  set_.count.clear(headcount::flag::saturated);
  set_.waker.respond(held);
  set_.lifecycle.check_quiescence(held);
}

// A thread's last act, after its thread-locals have been destroyed.
void launcher::leave(worker& self) noexcept {
  platform::thread predecessor;  // Joined after the mutex is released.
  thread_lock held(set_);
  predecessor = std::exchange(last_to_leave_, std::move(self.thread));
  set_.records.give_back(held, self);
  --leaving_;
  set_.monitor.poke(held);
  set_.lifecycle.announce_change(held);
}

bool launcher::is_monitor_needed(const thread_lock& held) const noexcept {
  return leaving_ > 0 ||
         (!set_.lifecycle.is_terminated(held) &&
          (platform::idle_threads_may_stay || threads_ > 0 || set_.queues.has_work()));
}

bool launcher::tidy_up() noexcept {
  platform::thread gone;    // Joined after the mutex is released. It has no user code left to run.
  platform::thread itself;  // Detached then.
  thread_lock held(set_);
  gone = std::move(last_to_leave_);
  if (is_monitor_needed(held)) {
    return true;
  }
  if (worker_traits_.starter) {
    worker_traits_.starter->stop();
  }
  if (!set_.lifecycle.is_terminated(held)) {  // The next thread to start brings a new monitor.
    const bool has_no_joiner = platform::has_main_thread_ended || is_past_last_join_;
    (has_no_joiner ? itself : last_to_leave_) = std::move(monitor_);
    held.notify_waiters();
    set_.monitor.note_departure(held);
  } else if (is_past_last_join_) {
    itself = std::move(monitor_);
  }
  return false;
}

void launcher::await_dismissed_threads(clock::time_point deadline) noexcept {
  platform::thread last;  // Joined after the mutex is released. It has no user code left to run.
  thread_lock held(set_);
  const auto is_terminated = [&] { return set_.lifecycle.is_terminated(held); };
  held.wait_until(deadline, [&] {
    return leaving_ == 0 && (!monitor_ || is_terminated() || is_monitor_needed(held));
  });
  if (!is_monitor_needed(held)) {
    last = std::move(monitor_ && is_terminated() ? monitor_ : last_to_leave_);
  }
  is_past_last_join_ = !platform::idle_threads_may_stay && !platform::has_main_thread_ended;
}

void launcher::join_threads() noexcept {
  platform::thread monitor;  // Joined after the mutex is released. It joins the last worker.
  const thread_lock held(set_);
  monitor = std::move(monitor_ ? monitor_ : last_to_leave_);
}

}  // namespace tine::detail
