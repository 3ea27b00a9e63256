// A child that joins or destroys its own group.

#include <atomic>
#include <memory>

#include "structured/placement.hpp"
#include "support/self_waits.hpp"

namespace tine::test {
namespace {

TEST_P(anywhere, a_child_cannot_join_its_own_group) {
  run([] {
    const auto group = std::make_unique<task_group>();
    bool was_refused = false;
    group->fork([&] { was_refused = is_refused([&] { group->join(); }); });
    group->join();
    EXPECT_TRUE(was_refused);
  });
}

TEST_P(anywhere, no_child_can_join_its_own_local_group) {
  run([] {
    for (const int children : {1, 3, 50}) {
      task_group group;
      std::atomic<int> refusals{0};
      for (int child = 0; child < children; ++child) {
        group.fork([&] { refusals += is_refused([&] { group.join(); }) ? 1 : 0; });
      }
      group.join();
      EXPECT_EQ(refusals, children);
    }
  });
}

TEST_P(with_thieves, a_stolen_child_cannot_join_its_own_group) {
  run([] {
    task_group group;
    std::atomic<bool> has_tried{false};
    group.fork([&] {
      EXPECT_TRUE(is_refused([&] { group.join(); }));
      has_tried = true;
    });
    spin_until_set(has_tried);
  });
}

TEST(own_group, cannot_be_joined_by_a_profiled_child) {
  bool was_refused = false;
  static_cast<void>(profile_parallelism("own group", [&] {
    task_group group;
    group.fork([&] { was_refused = is_refused([&] { group.join(); }); });
    group.join();
  }));
  EXPECT_TRUE(was_refused);
}

TEST(own_group, may_be_destroyed_by_a_child_which_then_waits_only_for_the_others) {
  const lost_exceptions lost;
  work_stealing_pool pool(with_exactly(1));
  std::unique_ptr<task_group> group;
  bool has_sibling_run = false;
  post(pool, [&] {
    group = std::make_unique<task_group>();
    group->fork([&] {
      group->fork([&] { has_sibling_run = true; });
      group.reset();
      EXPECT_TRUE(has_sibling_run);
      throw_error("after the group");
    });
  });
  pool.wait_idle();
  EXPECT_EQ(lost.messages(), strings{"after the group"});
}

TEST(own_group, may_be_owned_by_the_captures_of_its_children) {
  work_stealing_pool pool(with_threads(2));
  for (int round = 0; round < 200; ++round) {
    std::atomic<int> ran{0};
    post(pool, [&] {
      const auto group = std::make_shared<task_group>();
      for (int child = 0; child < 3; ++child) {
        group->fork([&ran, group] { ++ran; });
      }
    });
    pool.wait_idle();
    EXPECT_EQ(ran, 3);
  }
}

}  // namespace
}  // namespace tine::test
