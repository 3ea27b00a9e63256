// Joins and groups: each fork runs once, and its joiner sees what it did.

#include <array>
#include <span>
#include <stdexcept>

#include <tine/join.hpp>
#include <tine/registry.hpp>
#include <tine/task_group.hpp>
#include <tine/work_stealing_pool.hpp>

#include "scenarios/pools.hpp"

namespace tine::model {
namespace {

/// Calls `body` on a worker of a new pool, whose other workers may be on their way to sleep.
template <class Body>
void on_a_pool(int threads, Body body) {
  work_stealing_pool pool(with_threads(threads));
  occupy(pool, static_cast<std::uint32_t>(threads));
  post(pool, body);
}

void join_all(std::span<chore> work) {
  if (work.size() == 1) {
    work.front().run();
    return;
  }
  const std::size_t half = work.size() / 2;
  join([=] { join_all(work.first(half)); }, [=] { join_all(work.subspan(half)); });
  EXPECT(work.back().has_run());
}

/// Ends only if the right side is stolen.
template <class Right>
void join_with_a_thief(Right right) {
  countdown stolen;
  join([&] { stolen.wait(); },
       [&] {
         stolen.arrive();
         right();
       });
}

SCENARIO(forking, a_fork_wakes_a_thief, 1) {
  on_a_pool(2, [] { join_with_a_thief([] {}); });
}

SCENARIO(forking, a_later_fork_wakes_a_thief, 1) {
  beside_busy_thieves(1, [](countdown& free_the_thief) {
    free_the_thief.arrive();
    join_with_a_thief([] {});
  });
}

SCENARIO(forking, nested_joins_run_each_side_once, 1) {
  chores<5> work;
  on_a_pool(3, [&] { join_all(work); });
}

SCENARIO(forking, a_joiner_helps_its_thief, 1) {
  chores<4> work;
  on_a_pool(2, [&] { join_with_a_thief([&] { join_all(work); }); });
}

SCENARIO(forking, a_joiner_runs_no_stranger, 1) {
  static thread_local bool is_joining = false;
  countdown strangers_have_run;
  work_stealing_pool pool(with_threads(3));
  post(pool, [&] {
    is_joining = true;
    join_with_a_thief([&] { strangers_have_run.wait(); });
    is_joining = false;
  });
  post(pool, [&] {
    join([] {}, [] { EXPECT(!is_joining); });
    strangers_have_run.arrive();
  });
}

SCENARIO(forking, a_group_joins_children_and_grandchildren, 1) {
  on_a_pool(2, [] {
    task_group group;
    chores<3> work;
    group.fork([&] {
      group.fork([&] { work[0].run(); });
      work[1].run();
    });
    group.fork([&] { work[2].run(); });
    group.join();
  });
}

SCENARIO(forking, a_join_digs_under_an_outer_groups_child, 1) {
  on_a_pool(2, [] {
    task_group group;
    countdown meeting(2);
    join([&] { group.fork([&] { meeting.meet(); }); }, [&] { meeting.meet(); });
    group.join();
  });
}

SCENARIO(forking, another_thread_joins_while_the_home_frame_runs_a_child, 1) {
  work_stealing_pool pool(with_threads(1));
  post(pool, [] {
    chore work;
    task_group group;
    group.fork([&] { work.run(); });
    const spawn other("other", [&] {
      group.join();
      EXPECT(work.has_run());
    });
    group.join();
  });
}

SCENARIO(forking, a_childs_exception_reaches_the_joiner, 1) {
  on_a_pool(2, [] {
    task_group group;
    group.fork([&] {
      group.cancel();
      throw std::out_of_range("thrown by a child");
    });
    group.fork([](const cancel_token& /*token*/) {});
    try {
      group.join();
      fail("the exception was lost");
    } catch (const std::out_of_range&) {
      EXPECT(!group.is_cancelled());
    }
  });
}

SCENARIO(forking, a_guest_shares_its_forks, 1) {
  registry().configure(compute, with_threads(2));
  {
    chores<3> work;
    join_with_a_thief([&] { work[0].run(); });
    join_all(std::span(work).last(2));
  }
  registry().shutdown();
}

SCENARIO(forking, two_outside_threads_join_one_group, 1) {
  registry().configure(compute, with_threads(1));
  {
    std::array<chore, 2> work;
    task_group group;
    const auto fork_and_join = [&](chore& own) {
      group.fork([&own] { own.run(); });
      group.join();
      EXPECT(own.has_run());
    };
    const spawn other("other", [&] { fork_and_join(work[0]); });
    fork_and_join(work[1]);
  }
  registry().shutdown();
}

}  // namespace
}  // namespace tine::model
