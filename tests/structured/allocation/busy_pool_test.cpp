// Work that is run out of turn keeps no memory, even if no worker ever gets to its queue entry.

#include <cstdint>
#include <functional>

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "faults/allocator.hpp"
#include "support/process.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

void expect_constant_memory_beside_a_stuck_worker(const std::function<void()>& step) {
  in_fresh_process([&] {
    executor_options options = with_threads(1);
    options.rescue_blocked = false;
    registry().configure(compute, options);
    const occupation only_worker(registry().get(compute), 1);
    const auto memory_after = [&](int steps) {
      while (steps-- > 0) {
        step();
      }
      return count_memory();
    };
    const memory_counts before = memory_after(1000);
    const memory_counts after = memory_after(20'000);
    EXPECT_LT(after.mapped_bytes - before.mapped_bytes, std::int64_t{1} << 20);
    EXPECT_LT(after.live_allocations - before.live_allocations, 2000);
  });
}

TEST(beside_busy_workers, joined_groups_keep_no_memory) {
  expect_constant_memory_beside_a_stuck_worker([] {
    task_group group;
    for (int child = 0; child < 2; ++child) {
      group.fork(nothing);
    }
    group.join();
  });
}

TEST(beside_busy_workers, ended_calls_keep_no_memory) {
  expect_constant_memory_beside_a_stuck_worker([] { tine::async(nothing).get(); });
}

}  // namespace
}  // namespace tine::test
