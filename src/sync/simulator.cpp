#include "sync/simulator.hpp"

#include <stdexcept>
#include <string>

#include <tine/timer_clock.hpp>

#include "platform/futex.hpp"

namespace tine {

timer_clock::time_point timer_clock::now() noexcept {
  const detail::clock::time_point reading =
      detail::is_simulating() ? detail::simulated_time.load(std::memory_order_relaxed)
                              : detail::clock::now();
  return time_point(reading.time_since_epoch());
}

namespace detail {

__thread simulator* this_simulator = nullptr;

std::size_t draw_below(std::size_t bound) noexcept { return this_simulator->draw_below(bound); }

void refuse_in_simulation(const char* what) {
  if (is_simulating()) {
    throw std::logic_error(std::string("tine: ") + what + " cannot be used in a simulation");
  }
}

bool await_change(const std::atomic<std::uint32_t>& word, std::uint32_t expected,
                  clock::time_point deadline) noexcept {
  return is_simulating() ? this_simulator->wait_until(deadline, if_stuck::stays,
                                                      [&] { return word.load() != expected; })
                         : platform::futex_wait(word, expected, deadline);
}

}  // namespace detail
}  // namespace tine
