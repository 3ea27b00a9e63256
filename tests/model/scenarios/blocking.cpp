// A worker that blocks is replaced, and the spare is given back.

#include <atomic>
#include <cstdint>
#include <future>

#include <tine/async.hpp>
#include <tine/fifo_executor.hpp>
#include <tine/join.hpp>
#include <tine/managed_block.hpp>
#include <tine/submit.hpp>
#include <tine/work_stealing_pool.hpp>

#include "scenarios/pools.hpp"
#include "scheduler/executor_access.hpp"

namespace tine::model {
namespace {

void block_on(const countdown& awaited) {
  managed_block([&] { awaited.wait(); });
}

/// Returns once a task has blocked, and a later one has released it.
void need_a_spare(executor& target) {
  countdown release;
  const future<void> blocked = submit(target, [&] { block_on(release); });
  post(target, [&] { release.arrive(); });
  blocked.wait();
}

SCENARIO(blocking, a_pools_spare_comes_and_stops, 1) {
  work_stealing_pool pool(with_threads(1));
  need_a_spare(pool);
  expect_one_at_a_time(pool);
}

SCENARIO(blocking, a_fifo_executors_spare_is_reused_or_retires, 1) {
  fifo_executor fifo(with_threads(1));
  need_a_spare(fifo);
  need_a_spare(fifo);
  allow_timeouts(plenty);
  await_stillness();
  EXPECT(fifo.stats().threads == 1);
}

SCENARIO(blocking, a_surplus_worker_stops_at_its_next_task, 1) {
  countdown release;
  countdown finish;
  std::atomic<int> started{0};
  work_stealing_pool pool(with_threads(1));
  post(pool, [&] { block_on(release); });
  post(pool, [&] {
    release.arrive();
    finish.wait();
  });
  post(pool, [&] { ++started; });
  await_stillness();
  EXPECT(started == 0);
  finish.arrive();
}

SCENARIO(blocking, a_blocked_workers_queues_are_served, 1) {
  countdown both(2);
  work_stealing_pool pool(with_threads(1));
  post(pool, [&] {
    post(pool, [&] { both.arrive(); });
    join([&] { block_on(both); }, [&] { both.arrive(); });
  });
}

SCENARIO(blocking, an_unlisted_worker_resumes_and_forks, 1) {
  countdown release;
  countdown stolen;
  work_stealing_pool pool(with_threads(2));
  post(pool, [&] {
    block_on(release);
    join([&] { stolen.wait(); }, [&] { stolen.arrive(); });
  });
  post(pool, [&] { release.arrive(); });
}

SCENARIO(blocking, at_max_threads_work_waits_for_a_worker, 1) {
  chores<2> work;
  countdown release;
  executor_options options = with_threads(1);
  options.max_threads = 1;
  work_stealing_pool pool(options);
  post(pool, [&] { block_on(release); });
  post(pool, [&] { work[0].run(); });
  release.arrive();
  submit(pool, [&] { work[1].run(); }).get();
  occupy(pool, 1);
  EXPECT(pool.stats().peak_threads == 1);
}

void await_a_subtask(executor& target) {
  chores<1> work;
  submit(target, [&] { submit(target, [&] { work[0].run(); }).get(); }).get();
}

SCENARIO(blocking, a_waiter_races_a_thief_for_its_task, 1) {
  work_stealing_pool pool(with_threads(2));
  await_a_subtask(pool);
}

SCENARIO(blocking, every_fifo_worker_awaits_a_queued_task, 1) {
  executor_options options = with_threads(1);
  options.max_threads = 2;
  fifo_executor fifo(options);
  const spawn other("other", [&] { await_a_subtask(fifo); });
  await_a_subtask(fifo);
}

executor_options with_one_rescued_thread() {
  executor_options options = with_threads(1);
  options.rescue_blocked = true;
  return options;
}

SCENARIO(monitor, rescues_a_worker_that_blocks_unannounced, 1) {
  allow_timeouts(plenty);
  work_stealing_pool pool(with_one_rescued_thread());
  occupy(pool, 2);
  pool.wait_idle();
  EXPECT(detail::executor_access::scheduler_of(pool).threads.count.read().surplus() == -1);
}

SCENARIO(monitor, a_rescued_worker_wakes_and_forks, 1) {
  allow_timeouts(plenty);
  // Relaxed: like the end of a sleep, it tells the worker nothing of its rescue.
  std::atomic<std::uint32_t> is_over{0};
  countdown forked;
  countdown both_sides(2);
  work_stealing_pool pool(with_one_rescued_thread());
  post(pool, [&] {
    sleep_on(&is_over, 0, never);
    join([&] { forked.arrive(), both_sides.meet(); }, [&] { both_sides.arrive(); });
  });
  post(pool, [&] {
    is_over.store(1, std::memory_order_relaxed);
    wake_all(&is_over);
    forked.wait();
  });
}

SCENARIO(monitor, is_roused_by_a_fork_as_it_goes_to_sleep, 1) {
  work_stealing_pool pool(with_one_rescued_thread());
  post(pool, [] {
    countdown stolen;
    join([] {}, [] {});
    allow_timeouts(4);  // That leaves the monitor one tick from its sleep.
    await_stillness();
    allow_timeouts(plenty);
    join([&] { stolen.wait(); }, [&] { stolen.arrive(); });
  });
}

SCENARIO(monitor, starts_to_watch_a_fifo_executor_as_work_is_queued, 1) {
  allow_timeouts(plenty);
  fifo_executor fifo(with_threads(1));
  const spawn caller("caller", [&] {
    detail::thread_set& threads = detail::executor_access::scheduler_of(fifo).threads;
    threads.mark_used();
    threads.monitor.watch_queued_work();
  });
  occupy(fifo, 2);
}

SCENARIO(monitor, gives_a_call_its_own_thread, 1) {
  allow_timeouts(plenty);
  countdown meeting(2);
  work_stealing_pool pool(with_threads(1));
  std::future<void> first = async(pool, [&] { meeting.meet(); });
  const std::future<void> second = async(pool, [&] { meeting.meet(); });
  first.get();
}

}  // namespace
}  // namespace tine::model
