#pragma once

#include <algorithm>
#include <chrono>

#include <tine/detail/timeout.hpp>

#include "platform/cpus.hpp"

// A spin lasts at least two steps. The tests under controlled scheduling make those short.
#ifndef TINE_SPIN_ROUNDS_PER_STEP
#define TINE_SPIN_ROUNDS_PER_STEP 32
#endif

namespace tine::detail {

/// How long a thread looks for work or for a result before it sleeps: about what a sleep and a
/// wake-up cost together, as measured on a virtual machine.
inline constexpr std::chrono::microseconds spin_before_sleep{25};

/// Paces a busy wait and ends it on time.
///
/// It never yields. A thread that yields a busy CPU waits out a whole time slice, while one that
/// sleeps is run as soon as it is woken.
class spin_wait {
 public:
  explicit spin_wait(std::chrono::nanoseconds budget = spin_before_sleep) noexcept
      : budget_(budget) {}

  /// Pauses, for longer as the wait goes on. False once the budget is spent.
  bool pause() noexcept {
    const int pauses = 1 << std::min(rounds_ / rounds_per_step, last_step);
    for (int count = 0; count < pauses; ++count) {
      platform::cpu_relax();
    }
    if (++rounds_ % rounds_per_step != 0) {
      return true;
    }
    const clock::time_point now = clock::now();
    if (rounds_ == rounds_per_step) {
      deadline_ = now + budget_;
    }
    return now < deadline_;
  }

  /// True for about the first microsecond.
  [[nodiscard]] bool has_just_begun() const noexcept { return rounds_ < rounds_per_step; }

  /// Spins until `ready()`, and returns false if the budget runs out first.
  template <class Predicate>
  bool until(Predicate ready) noexcept {
    while (!ready()) {
      if (!pause()) {
        return false;
      }
    }
    return true;
  }

 private:
  static constexpr int rounds_per_step = TINE_SPIN_ROUNDS_PER_STEP;
  static constexpr int last_step = 3;

  std::chrono::nanoseconds budget_;
  clock::time_point deadline_;
  int rounds_ = 0;
};

/// How long one thread should spin, going by how its last spins ended.
///
/// With more runnable threads than CPUs, a spinner may hold the very CPU that it is waiting on, and
/// with sparse work there is nothing to catch. So each failure halves the budget. A full spin now
/// and then finds out when things have changed.
class spin_budget {
 public:
  [[nodiscard]] spin_wait start() const noexcept {
    const unsigned halvings =
        failures_ % probe_interval == 0 ? 0 : std::min(failures_, most_halvings);
    return spin_wait(std::chrono::nanoseconds(spin_before_sleep) / (1U << halvings));
  }

  /// Returns `succeeded`.
  bool record(bool succeeded) noexcept {
    failures_ = succeeded ? 0 : failures_ + 1;
    return succeeded;
  }

 private:
  // Guesses.
  static constexpr unsigned most_halvings = 4;
  static constexpr unsigned probe_interval = 16;

  unsigned failures_ = 0;
};

}  // namespace tine::detail
