#include <algorithm>
#include <chrono>
#include <stdexcept>

#include <tine/profile.hpp>

#include "forkjoin/span_profiler.hpp"
#include "forkjoin/structured_pool.hpp"
#include "platform/thread_probe.hpp"
#include "trace/environment_recording.hpp"
#include "trace/recorder.hpp"

namespace tine {
namespace detail {
namespace {

/// CPU time, at the price of the steady clock. A thread's CPU clock takes a system call, so it is
/// read only after a strand long enough to hide a sleep or a preemption.
class cpu_strand_clock final : public strand_clock {
 public:
  cpu_strand_clock() noexcept {
    probe_.attach_to_this_thread();
    for (int trial = 0; trial < calibration_trials; ++trial) {
      const clock::time_point first = clock::now();
      reading_cost_ = std::min(reading_cost_, clock::now() - first);
    }
    take_time_off_cpu();
  }

  void begin_strand() noexcept override { began_ = clock::now(); }

  std::chrono::nanoseconds end_strand() noexcept override {
    std::chrono::nanoseconds strand = clock::now() - began_ - reading_cost_;
    if (strand > long_strand) {
      strand -= take_time_off_cpu();
    }
    return std::max(strand, std::chrono::nanoseconds::zero());
  }

 private:
  // Guesses.
  static constexpr int calibration_trials = 32;
  static constexpr std::chrono::microseconds long_strand{10};

  /// Since the last call.
  std::chrono::nanoseconds take_time_off_cpu() noexcept {
    // The CPU clock comes first: its system call is a likely place to be preempted.
    const std::optional<std::chrono::nanoseconds> on_cpu = probe_.cpu_time();
    if (!on_cpu) {
      return {};
    }
    const std::chrono::nanoseconds off_cpu = clock::now().time_since_epoch() - *on_cpu;
    return std::max(off_cpu - std::exchange(off_cpu_, off_cpu), std::chrono::nanoseconds::zero());
  }

  platform::thread_probe probe_;
  clock::duration reading_cost_ = clock::duration::max();
  clock::time_point began_;
  std::chrono::nanoseconds off_cpu_{};
};

double checked_cores(int cores) {
  if (cores < 1) {
    throw std::invalid_argument("tine: a speed-up needs at least 1 core, not " +
                                std::to_string(cores));
  }
  return cores;
}

}  // namespace
}  // namespace detail

double parallelism_profile::parallelism() const noexcept {
  return span.count() > 0 ? std::chrono::duration<double>(work) / span : 1;
}

double parallelism_profile::max_speedup(int cores) const {
  return std::min(detail::checked_cores(cores), parallelism());
}

// A greedy scheduler needs at most (work - span) / cores + span.
double parallelism_profile::min_speedup(int cores) const {
  return parallelism() / ((parallelism() - 1) / detail::checked_cores(cores) + 1);
}

parallelism_profile profile_parallelism(std::string_view name,
                                        const std::function<void()>& computation) {
  detail::start_environment_recording();
  detail::cpu_strand_clock timer;
  const parallelism_profile measured =
      detail::span_profiler::measure(detail::structured_pool(), timer, computation);
  detail::record_profile(name, measured);
  return measured;
}

}  // namespace tine
