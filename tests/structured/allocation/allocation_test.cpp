#include <gtest/gtest.h>

#include <tine/join.hpp>
#include <tine/submit.hpp>
#include <tine/work_stealing_pool.hpp>

#include "faults/allocator.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

int count_leaves(int depth) {
  if (depth == 0) {
    return 1;
  }
  const auto side = [depth] { return count_leaves(depth - 1); };
  const auto [left, right] = join(side, side);
  return left + right;
}

int allocations_of_a_warm_tree() {
  count_leaves(1);  // The first fork makes the thread's deque.
  const int before = allocations_of_this_thread();
  const int leaves = count_leaves(14);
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

}  // namespace
}  // namespace tine::test
