// The timer thread when memory runs out.

#include <chrono>
#include <latch>
#include <memory>
#include <new>

#include <gtest/gtest.h>

#include "faults/allocator.hpp"
#include "io/timers.hpp"

namespace tine::detail {
namespace {

/// False if that takes more than `allowed` allocations.
bool try_add_timer_due_now(int allowed) {
  const test::memory_shortage shortage(1, allowed);
  try {
    add_timer(clock::now(), nullptr, [](timer_end /*how*/) noexcept {});
  } catch (const std::bad_alloc&) {
    return false;
  }
  return true;
}

TEST(timer_thread, fires_a_timer_although_an_earlier_one_could_not_be_added) {
  int allowed = 0;
  for (bool was_added = false; !was_added; ++allowed) {
    const auto fired = std::make_shared<std::latch>(1);
    add_timer(clock::now() + std::chrono::milliseconds(20), nullptr,
              [fired](timer_end /*how*/) noexcept { fired->count_down(); });
    was_added = try_add_timer_due_now(allowed);
    fired->wait();
  }
  EXPECT_GT(allowed, 1);
}

}  // namespace
}  // namespace tine::detail
