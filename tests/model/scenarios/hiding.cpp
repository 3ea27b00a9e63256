// Hidden forks: each runs once, and a free worker gets it whatever its owner is doing.

#include <tine/join.hpp>
#include <tine/managed_block.hpp>
#include <tine/task_group.hpp>
#include <tine/work_stealing_pool.hpp>

#include "scenarios/pools.hpp"
#include "stand_ins/platform.hpp"

namespace tine::model {
namespace {

executor_options with_hiding(int threads) {
  has_heavy_fence = true;
  return with_threads(threads);
}

/// As beside_busy_thieves(), on a worker that is hiding.
template <class Body>
void while_hiding(int thieves, Body body) {
  has_heavy_fence = true;
  beside_busy_thieves(thieves, [&](countdown& free_the_thieves) {
    // A worker puts off hiding while the monitor is asleep, until a fork has roused it.
    do {
      join([] {}, [] {});
    } while (detail::this_fork_context->mode.load() != detail::fork_mode::hiding);
    body(free_the_thieves);
  });
}

SCENARIO(hiding, a_thief_takes_a_fork_from_under_a_long_leaf, 1) {
  while_hiding(1, [](countdown& free_the_thief) {
    chore before;
    countdown stolen;
    before.run();
    free_the_thief.arrive();
    join([&] { stolen.wait(); },
         [&] {
           EXPECT(before.has_run());
           stolen.arrive();
         });
  });
}

SCENARIO(hiding, a_join_races_the_thief_for_its_side, 1) {
  while_hiding(1, [](countdown& free_the_thief) {
    chores<3> work;
    join([&] { join([&] { free_the_thief.arrive(); }, [&] { work[0].run(); }); },
         [&] { work[1].run(); });
    join([] {}, [&] { work[2].run(); });
  });
}

SCENARIO(hiding, two_thieves_each_get_a_fork, 1) {
  while_hiding(2, [](countdown& free_the_thieves) {
    countdown meeting(3);
    const auto meet = [&] { meeting.meet(); };
    const auto free_them_and_meet = [&] {
      free_the_thieves.arrive();
      meeting.meet();
    };
    join([&] { join(free_them_and_meet, meet); }, meet);
  });
}

SCENARIO(hiding, a_groups_children_race_the_thief, 1) {
  while_hiding(1, [](countdown& free_the_thief) {
    chores<3> work;
    task_group group;
    group.fork([&] { work[0].run(); });
    free_the_thief.arrive();
    group.fork([&] { work[1].run(); });
    group.fork([&] { work[2].run(); });
    group.join();
  });
}

SCENARIO(hiding, a_new_child_takes_the_place_of_a_stolen_one, 1) {
  while_hiding(1, [](countdown& free_the_thief) {
    chore second;
    countdown stolen;
    task_group group;
    group.fork([&] { stolen.arrive(); });
    free_the_thief.arrive();
    stolen.wait();
    group.join();
    group.fork([&] { second.run(); });
    group.join();
  });
}

SCENARIO(hiding, a_join_digs_under_a_hidden_child, 1) {
  while_hiding(1, [](countdown& free_the_thief) {
    task_group group;
    countdown meeting(2);
    join(
        [&] {
          group.fork([&] { meeting.meet(); });
          free_the_thief.arrive();
        },
        [&] { meeting.meet(); });
    group.join();
  });
}

SCENARIO(hiding, a_blocked_workers_fork_goes_to_the_spare, 1) {
  while_hiding(0, [](countdown& /*free_the_thieves*/) {
    countdown stolen;
    join([&] { managed_block([&] { stolen.wait(); }); }, [&] { stolen.arrive(); });
  });
}

SCENARIO(hiding, a_worker_that_parks_as_hiding_starts_is_woken, 1) {
  has_heavy_fence = true;
  beside_busy_thieves(1, [](countdown& free_the_thief) {
    countdown stolen;
    free_the_thief.arrive();
    join([&] { join([&] { stolen.wait(); }, [&] { stolen.arrive(); }); }, [] {});
  });
}

SCENARIO(hiding, a_joiner_helps_a_thief_that_hides, 1) {
  work_stealing_pool pool(with_hiding(2));
  post(pool, [] {
    chores<3> work;
    countdown stolen;
    join([&] { stolen.wait(); },
         [&] {
           make_the_deque();
           join([] {}, [&] { work[0].run(); });
           join([&] { join([&] { stolen.arrive(); }, [&] { work[1].run(); }); },
                [&] { work[2].run(); });
         });
  });
}

}  // namespace
}  // namespace tine::model
