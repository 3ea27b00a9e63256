// The timer thread when memory runs out. Asio allocates for each wait.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <latch>
#include <memory>
#include <new>

#include <gtest/gtest.h>

#include "timers/timer_queue.hpp"

namespace {
thread_local int allocations_before_failure = -1;  // Negative for no failure.
}  // namespace

// Not inlined, or the compiler would see free() applied to what new returned, and warn.
[[gnu::noinline]] void* operator new(std::size_t size) {
  const bool fails = allocations_before_failure >= 0 && allocations_before_failure-- == 0;
  void* memory = fails ? nullptr : std::malloc(std::max<std::size_t>(size, 1));
  return memory != nullptr ? memory : throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

namespace tine::detail {
namespace {

/// False if the allocation after `allowed` others was needed, and so failed.
bool try_add_timer_due_now(int allowed) {
  allocations_before_failure = allowed;
  try {
    add_timer({.due = clock::now()}, [](timer_end /*how*/) noexcept {});
  } catch (const std::bad_alloc&) {
    return false;
  }
  allocations_before_failure = -1;
  return true;
}

TEST(timer_thread, fires_a_timer_although_an_earlier_one_could_not_be_added) {
  int allowed = 0;
  for (bool was_added = false; !was_added; ++allowed) {
    const auto fired = std::make_shared<std::latch>(1);
    add_timer({.due = clock::now() + std::chrono::milliseconds(20)},
              [fired](timer_end /*how*/) noexcept { fired->count_down(); });
    was_added = try_add_timer_due_now(allowed);
    fired->wait();
  }
  EXPECT_GT(allowed, 1);
}

}  // namespace
}  // namespace tine::detail
