// An accepted task runs or is visibly cancelled, whatever races it, and every thread ends.

#include <array>
#include <memory>
#include <utility>

#include <tine/blocking_executor.hpp>
#include <tine/errors.hpp>
#include <tine/fifo_executor.hpp>
#include <tine/promise.hpp>
#include <tine/registry.hpp>
#include <tine/submit.hpp>
#include <tine/work_stealing_pool.hpp>

#include "scenarios/pools.hpp"
#include "scheduler/executor_access.hpp"

namespace tine::model {
namespace {

bool try_post(executor& target, chore& work) try {
  post(target, [&work] { work.run(); });
  return true;
} catch (const rejected_execution&) {
  return false;
}

bool is_refused(future<void> result) try {
  result.get();
  return false;
} catch (const rejected_execution&) {
  return true;
}

void await_the_end(executor& target) {
  while (!target.await_termination(std::chrono::hours(1))) {
  }
}

void race_shutdown(executor& target) {
  std::array<chore, 2> work;
  std::array<bool, 2> is_accepted{};
  std::array<bool, 2> has_run{};
  {
    const spawn producer("producer", [&] {
      is_accepted = {try_post(target, work[0]), try_post(target, work[1])};
    });
    allow_switch();
    target.shutdown();
    await_the_end(target);
    has_run = {work[0].has_run(), work[1].has_run()};
  }
  EXPECT(has_run == is_accepted);
}

SCENARIO(shutdown, races_the_first_submissions, 2) {
  blocking_executor blocking(with_threads(0));
  race_shutdown(blocking);
}

SCENARIO(shutdown, races_submissions_to_a_running_pool, 1) {
  work_stealing_pool pool(with_threads(1));
  occupy(pool, 1);
  race_shutdown(pool);
}

SCENARIO(shutdown, lets_a_task_hand_work_on, 1) {
  chores<2> work;
  fifo_executor fifo(with_threads(2));
  post(fifo, [&] {
    EXPECT(try_post(fifo, work[0]));
    work[1].run();
  });
}

SCENARIO(shutdown, now_cancels_or_runs_each_task, 1) {
  std::array<chore, 3> work;
  work_stealing_pool pool(with_threads(2));
  std::array<future<void>, 3> results;
  for (std::size_t index = 0; index < work.size(); ++index) {
    results[index] = submit(pool, [&work, index] { work[index].run(); });
  }
  pool.shutdown_now();
  await_the_end(pool);
  for (std::size_t index = 0; index < work.size(); ++index) {
    const bool has_succeeded = succeeds(std::move(results[index]));
    EXPECT(has_succeeded == work[index].has_run());
  }
}

SCENARIO(shutdown, by_a_task_that_destroys_its_own_executor, 1) {
  auto pool = std::make_unique<work_stealing_pool>(with_threads(2));
  executor& target = *pool;
  post(target, [] {});
  post(target, [owned = std::move(pool)] {});
}

SCENARIO(shutdown, wait_idle_covers_what_tasks_made, 1) {
  work_stealing_pool pool(with_threads(2));
  chores<2> work;
  post(pool, [&] {
    post(pool, [&] { work[0].run(); });
    work[1].run();
  });
  pool.wait_idle();
}

SCENARIO(shutdown, the_registry_drains_work_that_changes_executor, 1) {
  chores<1> work;
  registry().configure(compute, with_threads(1));
  registry().configure(io, with_threads(0));
  post(compute, [&] { post(io, [&] { post(compute, [&] { work[0].run(); }); }); });
  registry().shutdown();
}

SCENARIO(shutdown, the_registry_drains_a_step_that_comes_as_its_source_ends, 1) {
  countdown ending;
  registry().configure(compute, with_threads(1));
  registry().configure(io, with_threads(0));
  future<void> source = submit(io, [&] { ending.arrive(); });
  ending.wait();
  future<void> step = source.then(compute, [] {});
  registry().shutdown();
  EXPECT(step.is_ready() && !is_refused(std::move(step)));
}

SCENARIO(shutdown, a_drain_hears_of_a_task_while_another_runs, 1) {
  countdown release;
  fifo_executor fifo(with_threads(1));
  post(fifo, [] {});
  post(fifo, [&] { release.wait(); });
  EXPECT(
      detail::executor_access::scheduler_of(fifo).await_tasks(detail::task_filter::all, 1, never));
  release.arrive();
}

SCENARIO(futures, cancel_races_the_start, 1) {
  std::array<chore, 2> work;
  work_stealing_pool pool(with_threads(1));
  future<void> first = submit(pool, [&] { work[0].run(); });
  future<void> second = submit(pool, [&] { work[1].run(); });
  const bool is_cancelled = first.cancel();
  EXPECT(succeeds(std::move(first)) != is_cancelled && work[0].has_run() != is_cancelled);
  EXPECT(succeeds(std::move(second)));
}

SCENARIO(futures, then_races_the_result_and_shutdown, 1) {
  chores<2> work;
  work_stealing_pool pool(with_threads(1));
  submit(pool, [&] { work[0].run(); }).then([&] {
    EXPECT(work[0].has_run());
    work[1].run();
  });
}

future<void> chain_of(executor& target, int steps, future<void>& last) {
  return submit(target, [] {}).then([&target, steps, &last] {
    return steps == 1 ? std::move(last) : chain_of(target, steps - 1, last);
  });
}

SCENARIO(futures, a_chain_is_shortened_while_it_is_cancelled, 1) {
  promise<void> never_kept;
  future<void> last = never_kept.get_future();
  work_stealing_pool pool(with_threads(2));
  future<void> whole = chain_of(pool, 2, last);
  whole.cancel();
  EXPECT(!succeeds(std::move(whole)));
}

SCENARIO(futures, a_chain_is_shortened_while_its_steps_overtake_each_other, 1) {
  chore work;
  work_stealing_pool pool(with_threads(2));
  future<void> last = submit(pool, [&] { work.run(); });
  EXPECT(succeeds(chain_of(pool, 3, last)) && work.has_run());
}

}  // namespace
}  // namespace tine::model
