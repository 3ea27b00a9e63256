// Work gets a thread. Tasks that meet at a countdown can end only if each has one of its own, so a
// lost wake-up is a deadlock.

#include <system_error>

#include <tine/blocking_executor.hpp>
#include <tine/errors.hpp>
#include <tine/fifo_executor.hpp>
#include <tine/post.hpp>
#include <tine/submit.hpp>
#include <tine/work_stealing_pool.hpp>

#include "scenarios/pools.hpp"
#include "stand_ins/platform.hpp"

namespace tine::model {
namespace {

/// The second task arrives as the only worker goes to sleep.
void submit_in_turn(executor& target) {
  chores<2> work;
  for (chore& each : work) {
    submit(target, [&each] { each.run(); }).get();
  }
}

SCENARIO(waking, a_pool_worker_that_is_parking, 1) {
  work_stealing_pool pool(with_threads(1));
  submit_in_turn(pool);
}

SCENARIO(waking, a_fifo_worker_that_is_parking, 1) {
  fifo_executor fifo(with_threads(1));
  submit_in_turn(fifo);
}

SCENARIO(waking, a_searcher_passes_the_duty_on, 1) {
  work_stealing_pool pool(with_threads(2));
  occupy(pool, 2);
  occupy(pool, 2);
}

SCENARIO(waking, a_blocking_executor_grows, 1) {
  blocking_executor blocking(with_threads(0));
  occupy(blocking, 2);
  occupy(blocking, 3);
}

SCENARIO(waking, a_batch_in_an_inbox_is_shared, 1) {
  work_stealing_pool pool(with_threads(3));
  occupy(pool, 3);
  occupy(pool, 3);
}

SCENARIO(waking, two_producers_start_the_pool, 1) {
  countdown meeting(2);
  work_stealing_pool pool(with_threads(2));
  const auto produce = [&] { post(pool, [&] { meeting.meet(); }); };
  const spawn producer("producer", produce);
  produce();
}

SCENARIO(waking, a_workers_own_task_is_stolen, 1) {
  countdown meeting(2);
  work_stealing_pool pool(with_threads(2));
  post(pool, [] {});
  post(pool, [&] {
    post(pool, [&] { meeting.meet(); });
    meeting.meet();
  });
}

SCENARIO(waking, the_last_thread_retires_as_a_task_comes, 1) {
  executor_options options = with_threads(1);
  options.min_threads = 0;
  work_stealing_pool pool(options);
  submit_in_turn(pool);
  submit_in_turn(pool);
}

SCENARIO(waking, a_refused_thread_is_asked_for_again, 1) {
  threads_may_be_refused = true;
  allow_timeouts(plenty);
  countdown meeting(2);
  work_stealing_pool pool(with_threads(2));
  for (int accepted = 0; accepted < 2;) {
    try {
      post(pool, [&] { meeting.meet(); });
      ++accepted;
    } catch (const std::system_error&) {
      EXPECT(accepted == 0);
    }
  }
}

SCENARIO(waking, no_task_is_accepted_without_a_thread, 1) {
  blocking_executor blocking(with_threads(0));
  occupy(blocking, 1);
  allow_timeouts(plenty);
  await_stillness();
  threads_may_be_refused = true;
  try {
    post(blocking, [] {});
    EXPECT(blocking.stats().started_threads == 2);
  } catch (const std::system_error&) {
    EXPECT(blocking.stats().submitted == 1);
  }
}

SCENARIO(waking, a_submitter_waits_for_room, 1) {
  chores<3> work;
  executor_options options = with_threads(1);
  options.queue_capacity = 1;
  options.when_full = when_full::block;
  fifo_executor fifo(options);
  const spawn producer("producer", [&] { post(fifo, [&] { work[0].run(); }); });
  post(fifo, [&] { work[1].run(); });
  post(fifo, [&] { work[2].run(); });
}

SCENARIO(resizing, growth_serves_queued_work, 1) {
  work_stealing_pool pool(with_threads(1));
  const spawn resizer("resizer", [&] { pool.resize(2); });
  occupy(pool, 2);
}

SCENARIO(resizing, shrinking_strands_no_task, 1) {
  work_stealing_pool pool(with_threads(2));
  occupy(pool, 2);
  {
    const spawn resizer("resizer", [&] { pool.resize(1); });
    submit_in_turn(pool);
  }
  expect_one_at_a_time(pool);
}

}  // namespace
}  // namespace tine::model
