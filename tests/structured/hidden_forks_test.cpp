// A fork that its owner has hidden is stolen all the same, whatever the owner does meanwhile.

#include "support/hidden_forks.hpp"

#include <atomic>
#include <climits>
#include <functional>
#include <latch>
#include <memory>
#include <stdexcept>
#include <vector>

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "support/capture.hpp"
#include "support/process.hpp"

namespace tine::test {
namespace {

/// Asks for the fence, so that the scenario means the same in a container.
void with_hidden_forks(const std::function<void(owner_and_thief&)>& scenario) {
  in_fresh_process({{"TINE_MEMBARRIER", "on"}}, [&] {
    owner_and_thief pool;
    EXPECT_EQ(pool.run_as_owner([&] { scenario(pool); }), kernel_has_membarrier());
  });
}

/// Only a group on its thread's stack hides its children. AddressSanitizer moves local variables
/// elsewhere, to detect their use after a return, but leaves alone what alloca() gives.
void with_hidden_children(const std::function<void(owner_and_thief&, task_group&)>& scenario) {
  with_hidden_forks([&](owner_and_thief& pool) {
    void* room = __builtin_alloca_with_align(sizeof(task_group), alignof(task_group) * CHAR_BIT);
    const auto destroy = [](task_group* group) { std::destroy_at(group); };
    const std::unique_ptr<task_group, decltype(destroy)> group(
        std::construct_at(static_cast<task_group*>(room)));
    scenario(pool, *group);
  });
}

void expect_a_steal_while_the_owner_is_in(const std::function<void(std::latch&)>& wait) {
  with_hidden_forks([&](owner_and_thief& pool) {
    std::latch has_run(1);
    const auto leaf = [&] {
      pool.let_thief_steal();
      wait(has_run);
      return std::this_thread::get_id();
    };
    const auto [owner, thief] = join(leaf, [&] {
      has_run.count_down();
      return std::this_thread::get_id();
    });
    EXPECT_NE(owner, thief);
  });
}

TEST(hidden_fork, is_stolen_while_its_owner_is_in_a_long_leaf) {
  expect_a_steal_while_the_owner_is_in(
      [](std::latch& has_run) { spin_until([&] { return has_run.try_wait(); }); });
}

TEST(hidden_fork, is_stolen_while_its_owner_sleeps_unannounced) {
  expect_a_steal_while_the_owner_is_in([](std::latch& has_run) { has_run.wait(); });
}

TEST(hidden_fork, is_stolen_while_its_owner_is_in_managed_block) {
  expect_a_steal_while_the_owner_is_in(
      [](std::latch& has_run) { managed_block([&] { has_run.wait(); }); });
}

TEST(hidden_fork, is_stolen_while_its_owner_goes_on_forking) {
  expect_a_steal_while_the_owner_is_in([](std::latch& has_run) {
    while (!has_run.try_wait()) {
      join(nothing, nothing);
    }
  });
}

TEST(hidden_fork, is_awaited_when_the_left_side_throws) {
  with_hidden_forks([](owner_and_thief& pool) {
    std::atomic<bool> has_started{false};
    std::atomic<bool> has_ended{false};
    const auto left = [&] {
      pool.let_thief_steal();
      spin_until_set(has_started);
      throw_error("left");
    };
    const auto right = [&] {
      has_started = true;
      std::this_thread::yield();
      has_ended = true;
    };
    EXPECT_THROW_WITH(join(left, right), std::runtime_error, "left");
    EXPECT_TRUE(has_ended);
  });
}

TEST(hidden_forks, of_groups_and_joins_are_stolen_oldest_first_and_once_each) {
  with_hidden_children([](owner_and_thief& pool, task_group& group) {
    constexpr int children = 1000;
    std::vector<int> order;
    std::atomic<bool> last_has_run{false};
    for (int child = 0; child < children; ++child) {
      group.fork([&order, child] { order.push_back(child); });
    }
    const auto leaf = [&] {
      pool.let_thief_steal();
      spin_until_set(last_has_run);
    };
    join(leaf, [&] { last_has_run = true; });
    group.join();
    EXPECT_EQ(order, first_integers(children));
  });
}

TEST(hidden_fork, may_have_the_address_of_one_that_a_thief_has_finished) {
  with_hidden_children([](owner_and_thief& pool, task_group& group) {
    int children_run = 0;
    group.fork([&] { ++children_run; });
    pool.let_thief_steal();
    pool.wait_until_thief_is_idle();
    group.join();
    group.fork([&] { ++children_run; });
    group.join();
    EXPECT_EQ(children_run, 2);
  });
}

TEST(hidden_forks, are_switched_by_their_variable) {
  in_fresh_process({{"TINE_MEMBARRIER", " Off "}},
                   [] { EXPECT_FALSE(owner_and_thief().steal_from_a_long_leaf()); });
  in_fresh_process({{"TINE_MEMBARRIER", "ON"}}, [] {
    EXPECT_EQ(owner_and_thief().steal_from_a_long_leaf(), kernel_has_membarrier());
  });
  in_fresh_process({{"TINE_MEMBARRIER", "sometimes"}}, [] {
    EXPECT_THROW_WITH(join(nothing, nothing), std::invalid_argument,
                      "TINE_MEMBARRIER=\"sometimes\"");
    EXPECT_EQ(submit(io, [] { return 1; }).get(), 1);
  });
}

}  // namespace
}  // namespace tine::test
