// Groups that are not local variables of a task: on the heap, and on a fiber's stack.

#include <array>
#include <cstddef>
#include <memory>

#include <ucontext.h>

#include "structured/placement.hpp"
#include "support/sanitizers.hpp"

namespace tine::test {
namespace {

#ifdef __GLIBC__  // musl has no makecontext.

int forks_run_on_fiber = 0;

void use_group_on_fiber() {
  // Static, so that it lies below the heap, which then lies between it and the thread's stack.
  static std::array<std::byte, 256 << 10> stack;
  ucontext_t caller{};
  ucontext_t fiber{};
  getcontext(&fiber);
  fiber.uc_stack = {.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  fiber.uc_link = &caller;
  const auto body = [] {
    task_group group;
    group.fork([] { ++forks_run_on_fiber; });
    group.join();
  };
  makecontext(&fiber, +body, 0);
  swapcontext(&caller, &fiber);
}

TEST(group_on_a_fiber, does_not_make_later_groups_on_the_heap_look_local) {
  if (has_address_sanitizer() || has_thread_sanitizer()) {
    GTEST_SKIP() << "a sanitizer must be told of each switch of stacks";
  }
  work_stealing_pool pool(with_exactly(1));
  forks_run_on_fiber = 0;
  submit(pool, use_group_on_fiber).get();
  EXPECT_EQ(forks_run_on_fiber, 1);

  bool has_run = false;
  const auto outlasting_group = submit(pool, [&] {
                                  auto group = std::make_unique<task_group>();
                                  group->fork([&] { has_run = true; });
                                  return group;
                                }).get();
  pool.wait_idle();
  EXPECT_TRUE(has_run);
}

#endif

TEST(group_on_the_heap, leaves_nothing_queued_when_one_long_task_reuses_it) {
  work_stealing_pool pool(with_exactly(1));
  submit(pool, [&] {
    const auto group = std::make_unique<task_group>();
    for (int round = 0; round < 100; ++round) {
      group->fork(nothing);
      group->fork(nothing);
      group->join();
    }
    EXPECT_EQ(pool.stats().workers.front().queued, 0U);
  }).get();
}

}  // namespace
}  // namespace tine::test
