#include "sync/completion_wait.hpp"

#include "sync/simulator.hpp"
#include "sync/spin_wait.hpp"

namespace tine::detail {
namespace {

/// Release: pairs with is_done() and sleep_until(). Acquire: pairs with abandon().
std::uint32_t raise_flag(observable_atomic<std::uint32_t>& word, std::uint32_t flag) noexcept {
  const std::uint32_t before = word.fetch_or(flag, std::memory_order_acq_rel);
  if ((before & completion::sleeper) != 0) {
    platform::futex_wake_all(&word.raw());
  }
  return before;
}

}  // namespace

std::uint32_t completion::finish() noexcept { return raise_flag(word, done); }

void nudge(completion& state) noexcept { raise_flag(state.word, completion::nudged); }

bool spin_until_done(const completion& state) noexcept {
  static constinit thread_local spin_budget budget TINE_FAST_TLS;
  return budget.record(budget.start().until([&] { return state.is_done(); }));
}

bool sleep_until(completion& state, std::uint32_t flags, clock::time_point deadline) noexcept {
  for (bool in_time = true;;) {
    // Acquire: pairs with raise_flag(). Both change the one word, so one of them sees the other.
    const std::uint32_t seen = state.word.fetch_or(completion::sleeper, std::memory_order_acquire);
    if ((seen & flags) != 0 || !in_time) {
      return (seen & flags) != 0;
    }
    in_time = await_change(state.word.raw(), seen | completion::sleeper, deadline);
  }
}

}  // namespace tine::detail
