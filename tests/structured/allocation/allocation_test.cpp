#include <atomic>
#include <functional>
#include <optional>

#include <gtest/gtest.h>

#include <tine/join.hpp>
#include <tine/submit.hpp>
#include <tine/work_stealing_pool.hpp>

#include "faults/allocator.hpp"
#include "support/hidden_forks.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

int join_leaves(int depth) {
  if (depth == 0) {
    return 1;
  }
  const auto side = [depth] { return join_leaves(depth - 1); };
  const auto [left, right] = join(side, side);
  return left + right;
}

int allocations_of_a_warm_tree() {
  join_leaves(1);  // The first fork makes the thread's deque.
  const int before = allocations_of_this_thread();
  const int leaves = join_leaves(14);
  const int made = allocations_of_this_thread() - before;
  EXPECT_EQ(leaves, 1 << 14);
  return made;
}

TEST(allocation, is_counted_inside_the_library) {
  const int before = allocations_of_this_thread();
  const work_stealing_pool pool;
  EXPECT_GT(allocations_of_this_thread(), before);
}

// The pools are full or warm, because starting a thread does allocate.
TEST(allocation, join_makes_none_on_a_worker) {
  for (const int workers : {1, 2, 8}) {
    work_stealing_pool pool(with_exactly(workers));
    occupation(pool, workers).release();
    EXPECT_EQ(submit(pool, allocations_of_a_warm_tree).get(), 0);
  }
}

TEST(allocation, join_makes_none_outside_a_pool) {
  registry().configure(compute, with_exactly(2));
  occupation(registry().get(compute), 2).release();
  EXPECT_EQ(allocations_of_a_warm_tree(), 0);
}

/// Forks `depth` times without joining, and calls `leaf` at the bottom.
void fork_a_chain(int depth, std::atomic<int>& forks_run, const std::function<void()>& leaf) {
  if (depth == 0) {
    leaf();
  } else {
    join([&] { fork_a_chain(depth - 1, forks_run, leaf); }, [&] { ++forks_run; });
  }
}

TEST(allocation, hidden_forks_that_no_deque_has_room_for_are_run_by_their_owner) {
  constexpr int depth = 1500;
  owner_and_thief pool;
  std::atomic<int> forks_run{0};
  pool.run_as_owner([&] {
    std::optional<memory_shortage> shortage;
    fork_a_chain(depth, forks_run, [&] {
      shortage.emplace(1);
      const auto refused_before = count_memory().refused_allocations;
      pool.let_thief_steal();
      // Without membarrier nothing is hidden, and the thief needs no memory.
      spin_until(
          [&] { return count_memory().refused_allocations > refused_before || forks_run > 0; });
    });
  });
  EXPECT_EQ(forks_run, depth);
}

}  // namespace
}  // namespace tine::test
