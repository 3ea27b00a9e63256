// Waking, starting, parking and retiring threads.

#include "threads/thread_set.hpp"

#include <algorithm>
#include <bit>
#include <new>
#include <string>
#include <utility>

#include <tine/detail/call.hpp>

#include "core/task_ref.hpp"
#include "platform/fp_mode.hpp"
#include "platform/process.hpp"
#include "threads/thread_traits.hpp"

namespace tine::detail {
namespace {

// The pause after the system refuses a thread doubles between these. Guesses.
constexpr std::chrono::nanoseconds first_back_off = std::chrono::milliseconds(1);
constexpr std::chrono::nanoseconds longest_back_off = std::chrono::milliseconds(250);

/// The longest keep_alive when idle threads would keep the process from ending. A guess.
constexpr std::chrono::nanoseconds last_keep_alive = std::chrono::milliseconds(100);

}  // namespace

thread_set::lock::~lock() {
  guard.unlock();
  if (sleeper_ != nullptr) {
    sleeper_->unpark();
    submission_sampler.forget_old_burst(clock::now());  // Here, where the clock costs little more.
  }
  if (unpark_last != nullptr) {
    unpark_last->unpark();
  }
}

void thread_set::lock::unpark_later(parker& sleeper) noexcept {
  if (parker* earlier = std::exchange(sleeper_, &sleeper)) {
    earlier->unpark();
  }
}

thread_set::thread_set(thread_host& host, scheduler& served, work_queues& queues, settings initial)
    : host_(host),
      scheduler_(served),
      queues_(queues),
      parallelism_(initial.parallelism),
      config_(std::move(initial)) {}

bool thread_set::reconfigure(settings replacement) {
  const lock held(*this);
  const bool unused = !used_.load(std::memory_order_relaxed);  // Written under the mutex.
  if (unused) {
    std::swap(config_, replacement);
    parallelism_ = config_.parallelism;
  }
  return unused;
}

void thread_set::freeze_settings() {
  const lock held(*this);
  if (used_.load(std::memory_order_relaxed)) {  // Written under the mutex.
    return;
  }
  set_thread_traits(config_, worker_traits_, monitor_traits_);
  first_users_fp_mode_ = platform::read_fp_mode();
  min_threads_ = config_.min_threads;
  headcount_.add((config_.stealing ? headcount::unwatched : 0) - config_.parallelism);
  used_.store(true, std::memory_order_release);  // Hands the settings to mark_used().
}

void thread_set::listen() noexcept {
  const lock held(*this);
  if (!count().has_listener()) {
    headcount_.add(headcount::listener);
  }
}

void thread_set::respond(lock& held) noexcept {
  const headcount::reading now = count();
  if (TINE_UNLIKELY(now.has_listener())) {
    headcount_.add(-headcount::listener);
    host_.on_change();
  }
  if (now.searching() > 0 || terminated_ || !queues_.has_work()) {
    return;
  }
  const int for_tasks = guests_beyond_half();
  const int room =
      (for_tasks > 0 && (queues_.polling.is_unattended || queues_.has_queued_tasks()) ? for_tasks
                                                                                      : 0) -
      now.surplus();
  if (room <= 0 || (room == 1 && recall_waiter(held))) {
    if (config_.stealing) {
      rouse_monitor(held);
    }
  } else if (add_runner(held, {}) != dispatch::sent) {
    recall_waiter(held);
    set_saturated(held, true);
    rouse_monitor(held);
  }
}

thread_set::dispatch thread_set::add_runner(lock& held, call_assignment assignment) noexcept {
  if (!idle_.empty()) {
    worker& chosen = *idle_.back();
    idle_.pop_back();
    activate(held, chosen, assignment);
    held.unpark_later(chosen.parking);
    watch_for_stalls(held);
    return dispatch::sent;
  }
  if (threads_ >= config_.max_threads &&
      (!assignment || threads_ >= config_.max_threads_for_untagged_calls ||
       !(assignment.awaited != nullptr ? assignment.awaited->kind == task_kind::untagged_call
                                       : queues_.calls.has_waiting_untagged_call()))) {
    ++troubles_.uncompensated;
    rouse_monitor(held);
    return dispatch::at_max_threads;
  }
  if (clock::now() < next_start_attempt_) {
    return dispatch::refused;
  }
  try {
    start_thread(held, assignment);
    return dispatch::sent;
  } catch (const std::exception&) {
    start_back_off_ = std::clamp(2 * start_back_off_, first_back_off, longest_back_off);
    next_start_attempt_ = clock::now() + start_back_off_;
    return dispatch::refused;
  }
}

void thread_set::start_monitor(const lock& /*held*/) {
  if (!monitor_) {
    monitor_ = platform::thread(platform::thread_name(config_.name, "mon"), monitor_traits_,
                                [this, shared = host_.share()] { host_.run_monitor(); });
  }
}

void thread_set::start_thread(lock& held, call_assignment assignment) {
  worker* record = nullptr;
  const auto undo = [&](std::error_code refusal) {
    ++troubles_.refused_threads;
    troubles_.last_refusal = refusal;
    if (record != nullptr) {
      deactivate(held, *record, !assignment);
      unused_.push_back(record);
    }
  };
  try {
    // The monitor comes first, because it is what retries when a later thread is refused.
    start_monitor(held);
    record = &take_record(held);
    // Counted before it starts, so that other producers need not queue for the mutex meanwhile.
    activate(held, *record, assignment);
    record->thread = platform::thread(
        platform::thread_name(config_.name, std::to_string(record->number)), worker_traits_,
        [this, record, is_first = threads_ == 0] {
          if (is_first) {
            // Its task is queued only once it has started. Were it to look sooner and give up, that
            // task would start a second thread.
            const lock once_queued(*this);
          }
          host_.run_worker(*record);
        },
        [this, record, shared = host_.share(), generation = process_generation] {
          if (generation == process_generation) {  // Not in the child of a fork().
            leave(*record);
          }
        });
  } catch (const std::system_error& refusal) {
    undo(refusal.code());
    throw;
  } catch (const std::bad_alloc&) {
    undo(std::make_error_code(std::errc::not_enough_memory));
    throw;
  }
  peak_threads_ = std::max(peak_threads_, ++threads_);
  ++started_threads_;
  host_.on_worker_started();
  submission_sampler.forget_old_burst(clock::now());
  watch_for_stalls(held);
  start_back_off_ = {};
}

worker& thread_set::take_record(const lock& /*held*/) {
  if (!unused_.empty()) {
    worker& reused = *unused_.back();
    unused_.pop_back();
    reused.must_leave = false;
    return reused;
  }
  const std::size_t needed = records_.size() + 1;
  queues_.victims.reserve(needed);
  unused_.reserve(std::bit_ceil(needed));
  idle_.reserve(std::bit_ceil(needed));
  return records_.emplace_back(scheduler_, static_cast<int>(records_.size()));
}

void thread_set::activate(const lock& held, worker& chosen, call_assignment assignment) noexcept {
  unlist_stopped_workers(held);
  chosen.assignment = assignment;
  chosen.is_draining = assignment.drains;
  if (assignment.awaited != nullptr) {
    assignment.awaited->retain();
  }
  threads_on_their_way_ += assignment ? 1 : 0;
  draining_threads_ += assignment.drains ? 1 : 0;
  const bool has_place = !assignment || assignment.lender != nullptr;
  chosen.doing = has_place ? activity::running : activity::extra;
  enlist(held, chosen);
  headcount_.add((has_place ? headcount::runner : 0) + (assignment ? 0 : headcount::searcher));
}

void thread_set::deactivate(const lock& held, worker& self, bool searching) noexcept {
  if (const call_assignment undone = std::exchange(self.assignment, {})) {
    --threads_on_their_way_;
    const task_ref reference(undone.awaited);
  }
  draining_threads_ -= std::exchange(self.is_draining, false) ? 1 : 0;
  const bool was_counted = self.doing.exchange(activity::idle) == activity::running;
  headcount_.add(-(was_counted ? headcount::runner : 0) - (searching ? headcount::searcher : 0));
  if (was_counted && self.is_guest()) {
    headcount_.add_guests(-1);
  }
  if (self.has_work()) {
    note_stranded_work(self);
  } else {
    queues_.victims.remove(self);
  }
  unlist_stopped_workers(held);
}

bool thread_set::try_start_searching() noexcept {
  const headcount::reading now = count();
  if (2 * now.searching() >= now.surplus() + parallelism()) {
    return false;
  }
  headcount_.add(headcount::searcher);
  return true;
}

void thread_set::stop_searching() noexcept {
  // Producers that saw this searcher woke nobody, and it is taking only one piece of their work.
  if (headcount_.add(-headcount::searcher).wants_announcements() && queues_.has_work()) {
    lock held(*this);
    respond(held);
  }
}

bool thread_set::park(worker& self, bool searching) noexcept {
  self.forks.shrink();
  self.compat_forks.shrink();
  self.tasks.shrink();
  clock::time_point retire_at = no_deadline;
  {
    lock held(*this);
    deactivate(held, self, searching);
    idle_.push_back(&self);
    set_saturated(held, false);
    respond(held);  // The re-check. If it finds work it picks this thread, which then never sleeps.
    check_quiescence(held);
    if (count_waiters_ > 0) {
      changed_.notify_all();  // For await_idle_threads().
    }
    if (threads_ > threads_to_keep(held)) {
      retire_at = clock::now() + (platform::idle_threads_may_stay
                                      ? config_.keep_alive
                                      : std::min(config_.keep_alive, last_keep_alive));
    }
  }
  while (!self.parking.park(retire_at)) {
    const lock held(*this);
    if (try_retire(held, self)) {
      return false;
    }
    retire_at = no_deadline;
  }
  return !self.must_leave;
}

int thread_set::threads_to_keep(const lock& /*held*/) const noexcept {
  return platform::idle_threads_may_stay ? min_threads_ : 0;
}

bool thread_set::try_retire(const lock& held, worker& self) noexcept {
  const auto place = std::find(idle_.begin(), idle_.end(), &self);
  // If it is not idle, an unpark is on its way.
  if (place == idle_.end() || threads_ <= threads_to_keep(held) || !try_uncount_idle_thread(held)) {
    return false;
  }
  idle_.erase(place);
  return true;
}

void thread_set::dismiss_idle_threads(lock& held, int kept) noexcept {
  while (!idle_.empty() && threads_ > kept && try_uncount_idle_thread(held)) {
    worker& surplus = *idle_.front();
    idle_.erase(idle_.begin());
    surplus.must_leave = true;
    held.unpark_later(surplus.parking);
  }
}

bool thread_set::try_uncount_idle_thread(const lock& /*held*/) noexcept {
  if (threads_ == 1) {
    // From here on, a submitter must get a thread before its task is accepted.
    queues_.submissions.shut_gate();
    if (!queues_.submissions.empty()) {
      return false;  // That task's submitter is about to wake this thread.
    }
  }
  --threads_;
  ++threads_to_leave_;
  return true;
}

void thread_set::resign(worker& self) noexcept {
  lock held(*this);
  strike_off(held, self, false);
}

void thread_set::decline(worker& self, bool searching) noexcept {
  lock held(*this);
  const clock::time_point now = clock::now();
  decline_back_off_ = now < next_start_attempt_ + longest_back_off
                          ? std::clamp(2 * decline_back_off_, first_back_off, longest_back_off)
                          : first_back_off;
  next_start_attempt_ = now + decline_back_off_;
  strike_off(held, self, searching);
}

void thread_set::strike_off(lock& held, worker& self, bool searching) noexcept {
  deactivate(held, self, searching);
  ++threads_to_leave_;
  if (--threads_ == 0) {
    queues_.submissions.shut_gate();
  }
  set_saturated(held, false);
  respond(held);
  check_quiescence(held);
}

void thread_set::leave(worker& self) noexcept {
  platform::thread predecessor;  // Joined after the mutex is released.
  lock held(*this);
  predecessor = std::exchange(last_to_leave_, std::move(self.thread));
  unused_.push_back(&self);
  --threads_to_leave_;
  held.unpark_later(monitor_parking_);
  announce_change(held);
}

void thread_set::set_saturated(const lock& /*held*/, bool saturated) noexcept {
  if (std::exchange(saturated_, saturated) != saturated) {
    headcount_.add(saturated ? headcount::saturated : -headcount::saturated);
  }
}

}  // namespace tine::detail
