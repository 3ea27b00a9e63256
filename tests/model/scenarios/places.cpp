// Places that are lent for a call or taken by a guest are neither lost nor doubled.

#include <future>

#include <tine/async.hpp>
#include <tine/join.hpp>
#include <tine/registry.hpp>
#include <tine/submit.hpp>
#include <tine/work_stealing_pool.hpp>

#include "scenarios/pools.hpp"
#include "scheduler/executor_access.hpp"

namespace tine::model {
namespace {

void expect_every_place_free(executor& pool) {
  pool.wait_idle();
  const detail::thread_set& threads = detail::executor_access::scheduler_of(pool).threads;
  EXPECT(threads.count.read().surplus() == -threads.count.parallelism());
}

void await_a_call_in_a_task(int threads) {
  chores<2> work;
  work_stealing_pool pool(with_threads(threads));
  post(pool, [&] { async(pool, [&] { work[0].run(); }).get(); });
  post(pool, [&] { work[1].run(); });
  expect_every_place_free(pool);
}

SCENARIO(calls, a_worker_lends_its_place_and_gets_it_back, 1) { await_a_call_in_a_task(1); }

SCENARIO(calls, a_thief_races_the_borrower, 1) { await_a_call_in_a_task(2); }

SCENARIO(calls, an_outside_waiter_sends_a_thread, 1) {
  countdown started;
  countdown release;
  work_stealing_pool pool(with_threads(1));
  post(pool, [&] { started.arrive(), release.wait(); });
  started.wait();
  await_stillness();
  async(pool, [&] { release.arrive(); }).get();
  expect_every_place_free(pool);
}

SCENARIO(calls, the_monitor_leaves_a_worker_to_its_call, 1) {
  allow_timeouts(plenty);
  countdown release;
  work_stealing_pool pool(with_threads(1));
  const std::future<void> call = async(pool, [&] { release.wait(); });
  submit(pool, [&] { release.arrive(); }).get();
  expect_every_place_free(pool);
}

SCENARIO(guests, hand_their_place_to_queued_forks_as_they_leave, 1) {
  registry().configure(compute, with_threads(2));
  {
    countdown both_inside(2);
    countdown stolen;
    const spawn other("other", [&] { join([&] { both_inside.meet(); }, [] {}); });
    join([&] { both_inside.meet(), stolen.wait(); }, [&] { stolen.arrive(); });
  }
  expect_every_place_free(registry().get(compute));
  registry().shutdown();
}

SCENARIO(guests, leave_a_place_to_tasks, 1) {
  allow_timeouts(plenty);
  registry().configure(compute, with_threads(1));
  {
    countdown ran;
    const spawn other("other", [&] { post([&] { ran.arrive(); }); });
    join([&] { ran.wait(); }, [] {});
  }
  expect_every_place_free(registry().get(compute));
  registry().shutdown();
}

SCENARIO(guests, are_rescued_in_a_pool_that_has_no_thread, 1) {
  allow_timeouts(plenty);
  executor_options options = with_threads(1);
  options.rescue_blocked = true;
  registry().configure(compute, options);
  countdown stolen;
  join([&] { stolen.wait(); }, [&] { stolen.arrive(); });
  expect_every_place_free(registry().get(compute));
  registry().shutdown();
}

}  // namespace
}  // namespace tine::model
