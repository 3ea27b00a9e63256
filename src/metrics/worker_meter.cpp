#include "metrics/worker_meter.hpp"

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

namespace tine::detail {
namespace {

using std::chrono::nanoseconds;

/// Asking the kernel about a thread takes some 10 microseconds, so readers share an answer.
constexpr nanoseconds probe_interval = std::chrono::milliseconds(5);

/// The kernel books a wait for a CPU when it ends, so until then it passes for sleep, and is taken
/// off later sleep. The limit keeps the CPU time of parking from adding up there too. A guess.
constexpr nanoseconds largest_overcount = std::chrono::milliseconds(20);

void raise_to(nanoseconds& total, nanoseconds reading) noexcept {
  total = std::max(total, reading);
}

}  // namespace

void worker_meter::thread_started() noexcept {
  search();
  const std::lock_guard lock(mutex_);
  shared_.has_thread = true;
  shared_.active_at_probe = shared_.times.busy + shared_.times.searching;
  shared_.awake_at_probe = {};
}

void worker_meter::thread_ended() noexcept {
  timing_level_ = 0;  // A task may have ended the thread.
  heartbeat_.add(heartbeat() % 2);
  change_state(nullptr);
  end_hiding();
  const std::lock_guard lock(mutex_);
  update_times(clock::now(), true);
  shared_.has_thread = false;
}

void worker_meter::change_state(state next) noexcept {
  if (is_guest_) {
    if (as_guest_.is_running() != (next == &worker_meter::in_task_)) {
      const clock::time_point now = platform::coarse_now();
      as_guest_.is_running() ? as_guest_.stop(now) : as_guest_.start(now);
    }
    return;
  }
  if (blocked_.is_running()) {
    return;  // A join inside managed_block.
  }
  const clock::time_point now = clock::now();
  task_sampler_.forget_old_burst(now);
  if (const state previous = std::exchange(state_, next)) {
    (this->*previous).stop(now);
  }
  if (next != nullptr) {
    (this->*next).start(now);
  }
}

void worker_meter::begin_timing() noexcept {
  const clock::time_point now = clock::now();
  timing_level_ = task_sampler_.schedule_next(now);
  timed_since_.set(now);
  timed_turn_.store(heartbeat(), std::memory_order_release);  // Hands timed_since_ to look().
}

void worker_meter::end_timing() noexcept {
  durations_.record(clock::now() - timed_since_.get(),
                    sampler::weight_of(std::exchange(timing_level_, 0)));
}

void worker_meter::record_delay(const task& starting) noexcept {
  delays_.record(time_since_stamp(starting, clock::now()),
                 sampler::weight_of(starting.sampling_level));
}

void worker_meter::begin_hiding(std::uint32_t timed) noexcept {
  is_hiding_ = true;
  const std::lock_guard lock(mutex_);
  const clock::time_point now = clock::now();
  shared_.hidden_forks.begin_hiding(now, (now - forks_timed_since_) / timed);
}

void worker_meter::end_hiding() noexcept {
  if (std::exchange(is_hiding_, false)) {
    const std::lock_guard lock(mutex_);
    shared_.hidden_forks.end_hiding(clock::now());
  }
}

void worker_meter::set_label(const label_text& text) noexcept {
  emit(worker_event::label, {text.bytes.data(), text.size});
  const std::lock_guard lock(mutex_);
  shared_.label = text;
  shared_.labelled_turn = heartbeat();
}

worker_meter::turn worker_meter::look() const noexcept {
  const std::lock_guard lock(mutex_);
  const std::uint32_t beat = heartbeat();
  if (beat % 2 == 0 || parked_.is_running()) {  // Waiting in the poller is a turn too.
    return {};
  }
  // Acquire: pairs with begin_timing().
  const bool is_timed = timed_turn_.load(std::memory_order_acquire) == beat;
  const clock::time_point timed_since = timed_since_.get();
  const clock::time_point now = clock::now();
  if (std::exchange(shared_.seen_turn, beat) != beat) {
    shared_.seen_since = is_timed ? timed_since : now;
  }
  return {beat, now - shared_.seen_since,
          shared_.labelled_turn == beat ? shared_.label : label_text{}};
}

void worker_meter::update_times(clock::time_point now, bool must_probe) const noexcept {
  thread_times& times = shared_.times;
  const clock::time_point coarse_now = platform::coarse_now();
  raise_to(times.blocked, blocked_.read(coarse_now));
  raise_to(times.busy, in_task_.read(now) - times.blocked);
  raise_to(times.searching, searching_.read(now));
  raise_to(times.parked, parked_.read(now));
  raise_to(shared_.as_guest, as_guest_.read(coarse_now));

  // A thread that should be running, and neither has a CPU nor waits for one, is asleep.
  const nanoseconds active = times.busy + times.searching;
  if (!shared_.has_thread || active == shared_.active_at_probe ||
      (now < shared_.next_probe && !must_probe)) {
    return;
  }
  shared_.next_probe = now + probe_interval;
  if (const auto awake = probe_.time_awake(shared_.awake_at_probe)) {
    const auto taken_by_host = std::chrono::duration_cast<nanoseconds>(
        (awake->on_cpu - shared_.awake_at_probe.on_cpu) * shared_.host_ratio);
    const nanoseconds slept =
        active - std::exchange(shared_.active_at_probe, active) - shared_.overcount -
        taken_by_host - (awake->total() - std::exchange(shared_.awake_at_probe, *awake).total());
    times.asleep += std::max(slept, nanoseconds());
    shared_.overcount = std::clamp(-slept, nanoseconds(), largest_overcount);
  }
}

nanoseconds worker_meter::read(worker_stats& into, double host_ratio) const {
  const turn current = look();
  into.running_for = current.age;
  into.label.assign(current.label.bytes.data(), current.label.size);
  into.state = blocked_.is_running()     ? worker_state::blocked
               : in_task_.is_running()   ? worker_state::busy
               : parked_.is_running()    ? worker_state::parked
               : searching_.is_running() ? worker_state::searching
                                         : worker_state::vacant;
  into.steals = steals();
  into.steal_attempts = into.steals + failed_steals_.get();
  into.task_duration = durations_.read();
  into.queue_delay = delays_.read();

  const std::lock_guard lock(mutex_);
  shared_.host_ratio = host_ratio;
  const clock::time_point now = clock::now();
  update_times(now, false);
  into.forks = shared_.hidden_forks.read(now);
  into.time = shared_.times;
  if (into.state == worker_state::vacant && shared_.has_thread) {
    into.state = worker_state::searching;  // It was between two states.
  }
  return shared_.as_guest;
}

}  // namespace tine::detail
