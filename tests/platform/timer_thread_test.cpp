// The timers alone, with no executor.

#include <chrono>
#include <cstddef>
#include <latch>
#include <memory>
#include <new>
#include <optional>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include "faults/allocator.hpp"
#include "io/timers.hpp"
#include "support/sanitizers.hpp"

namespace tine::detail {
namespace {

/// Nothing if there is no memory for it.
std::optional<timer_id> try_add_timer(clock::time_point due) {
  const test::memory_shortage shortage(1);
  try {
    return add_timer(due, [](timer_end /*how*/, const group_owner& /*none*/) noexcept {});
  } catch (const std::bad_alloc&) {
    return std::nullopt;
  }
}

TEST(timer_thread, fires_a_timer_although_an_earlier_one_could_not_be_added) {
  if (test::has_thread_sanitizer()) {
    GTEST_SKIP() << "ThreadSanitizer owns mmap, so the block pool cannot be refused memory";
  }
  const clock::time_point distant = clock::now() + std::chrono::hours(1);
  std::vector<timer_id> fillers{
      add_timer(distant, [](timer_end /*how*/, const group_owner& /*none*/) noexcept {})};
  while (const std::optional<timer_id> added = try_add_timer(distant)) {
    fillers.push_back(*added);
  }
  cancel_timer(fillers.back());  // The block pool now has room for exactly one.
  const auto fired = std::make_shared<std::latch>(1);
  add_timer(
      clock::now() + std::chrono::milliseconds(20),
      [fired](timer_end /*how*/, const group_owner& /*none*/) noexcept { fired->count_down(); });
  EXPECT_FALSE(try_add_timer(clock::now()));
  fired->wait();
  for (const timer_id filler : fillers) {
    cancel_timer(filler);
  }
}

TEST(timer_thread, fires_timers_that_are_due_together_in_the_order_added) {
  std::latch all_added(1);
  add_timer(clock::now(),
            [&](timer_end /*how*/, const group_owner& /*none*/) noexcept { all_added.wait(); });
  const auto fired = std::make_shared<std::latch>(3);
  std::vector<int> order;
  const clock::time_point due = clock::now();
  for (const int index : {0, 1, 2}) {
    add_timer(due, [&order, fired, index](timer_end /*how*/, const group_owner& /*none*/) noexcept {
      order.push_back(index);
      fired->count_down();
    });
  }
  all_added.count_down();
  fired->wait();
  EXPECT_EQ(order, (std::vector{0, 1, 2}));
}

/// A group whose timers are an hour away, and which counts those that are removed.
struct counting_group {
  std::optional<timer_id> add() {
    return timers.add(
        clock::now() + std::chrono::hours(1),
        [this](timer_end how, const group_owner& /*owner*/) noexcept {
          removed += how == timer_end::removed ? 1 : 0;
        },
        [this] { return owner; });
  }

  timer_group timers;
  group_owner owner = std::make_shared<int>();
  std::size_t removed = 0;
};

TEST(timer_group, counts_and_removes_its_own_timers_in_every_shard) {
  counting_group closed;
  counting_group other;
  std::vector<timer_id> cancelled;
  for (std::size_t thread = 0; thread < shard_count; ++thread) {
    std::thread([&] {
      closed.add();
      other.add();
      cancelled.push_back(closed.add().value());
      closed.add();
    }).join();
  }
  for (const timer_id each : cancelled) {
    cancel_timer(each);
    cancel_timer(each);
  }
  EXPECT_EQ(closed.removed, shard_count);
  EXPECT_EQ(closed.timers.pending(), 2 * shard_count);

  closed.timers.close();
  EXPECT_EQ(closed.removed, 3 * shard_count);
  EXPECT_EQ(closed.timers.pending(), 0U);
  EXPECT_FALSE(closed.add());
  EXPECT_EQ(closed.owner.use_count(), 1);
  EXPECT_EQ(other.timers.pending(), shard_count);
  other.timers.close();
}

TEST(timer_group, has_let_go_of_its_owner_when_the_last_callback_runs) {
  counting_group group;
  long uses_in_callback = 0;
  const auto count_uses = [&](timer_end /*how*/, group_owner owner) noexcept {
    owner.reset();
    uses_in_callback = group.owner.use_count();
  };
  // Whichever shard has the timer, the others have a copy of the owner and no timer.
  for (std::size_t thread = 0; thread < shard_count; ++thread) {
    std::thread([&] { cancel_timer(group.add().value()); }).join();
  }
  group.timers.add(no_deadline, count_uses, [&] { return group.owner; });
  group.timers.close();
  EXPECT_EQ(uses_in_callback, 1);
}

}  // namespace
}  // namespace tine::detail
