#include <chrono>

#include <tine/detail/adaptive_mutex.hpp>

#include "platform/futex.hpp"
#include "sync/spin_wait.hpp"

namespace tine::detail {

void relax_cpu() noexcept { platform::cpu_relax(); }

void adaptive_mutex::lock_contended() noexcept {
  constexpr std::chrono::microseconds longer_than_a_section{5};  // A guess.
  // Relaxed: try_lock() decides.
  const auto acquired = [this] {
    return word_.load(std::memory_order_relaxed) == unlocked && try_lock();
  };
  if (spin_wait(longer_than_a_section).until(acquired)) {
    return;
  }
  // Acquire: pairs with unlock().
  while (word_.exchange(contended, std::memory_order_acquire) != unlocked) {
    platform::futex_wait(word_.raw(), contended);
  }
}

void adaptive_mutex::wake_waiter() noexcept { platform::futex_wake_one(&word_.raw()); }

void patient_mutex::stay_away() noexcept {
  constexpr std::chrono::microseconds absence{2};  // Measured: a quarter of it gains nothing.
  spin_wait(absence).until([] { return false; });
}

void patient_mutex::lock_contended() noexcept {
  constexpr int tries = 6;  // A guess.
  for (int tried = 0; tried < tries; ++tried) {
    stay_away();
    if (try_lock()) {
      return;
    }
  }
  inner_.lock();
}

}  // namespace tine::detail
