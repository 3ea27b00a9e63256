// What tine does when an allocation fails in a place that cannot simply throw.

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <latch>
#include <memory>
#include <mutex>
#include <new>
#include <string>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include <unistd.h>

#include <boost/asio/io_context.hpp>
#include <gtest/gtest.h>

#include <tine/asio/poller.hpp>
#include <tine/compat/ForkJoinPool.hpp>
#include <tine/diagnose.hpp>
#include <tine/recording.hpp>
#include <tine/tine.hpp>

#include "faults/allocator.hpp"
#include "faults/faults.hpp"
#include "support/capture.hpp"
#include "support/process.hpp"
#include "support/sanitizers.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

/// Calls `action` with memory running out after `allowed` allocations. False if none was refused.
template <class Action>
bool runs_short(int allowed, Action action) {
  const auto refused_before = count_memory().refused_allocations;
  try {
    const memory_shortage shortage(1, allowed);
    action();
  } catch (const std::bad_alloc&) {
    return true;
  }
  return count_memory().refused_allocations > refused_before;
}

// Each case has a process of its own, because the random programs need an unused registry.
#define SHORTAGE_TEST(name)                         \
  void name();                                      \
  TEST(no_memory, name) { in_fresh_process(name); } \
  void name()

SHORTAGE_TEST(still_settles_every_cancelled_future) {
  fifo_executor lane(with_exactly(1));
  const occupation busy(lane, 1);
  std::vector<future<void>> results;
  results.push_back(submit(lane, nothing));
  results.push_back(submit(lane, nothing));
  results.push_back(submit_after(lane, 1h, nothing));
  auto unkept = std::make_unique<promise<void>>();
  results.push_back(unkept->get_future());
  EXPECT_TRUE(runs_short(0, [&] {
    results.front().cancel();
    lane.shutdown_now();
    unkept.reset();
  }));
  for (future<void>& result : results) {
    EXPECT_THROW(result.get(), std::bad_alloc);
  }
}

SHORTAGE_TEST(still_lets_a_cancellation_reach_every_source) {
  std::vector<promise<void>> sources(8);
  std::vector<future<void>> inputs;
  inputs.reserve(sources.size());
  for (promise<void>& source : sources) {
    inputs.push_back(source.get_future());
  }
  future<void> all = when_all(std::move(inputs));
  runs_short(0, [&] { all.cancel(); });
  EXPECT_TRUE(all.is_ready());
  for (const promise<void>& source : sources) {
    EXPECT_TRUE(source.is_cancelled());
  }
}

SHORTAGE_TEST(to_unwrap_a_future_accepts_nothing) {
  work_stealing_pool lane;
  lane.resize(1);                      // Its first use allocates.
  using bulky = std::array<int, 200>;  // Too large for the block pool, which thus stays empty.
  promise<bulky> source;
  future<bulky> first = source.get_future();
  const auto step = [&lane, unpooled = bulky{}](const bulky& /*value*/) {
    return submit(lane, [size = unpooled.size()] { return size; });
  };
  future<std::size_t> second;
  for (int allowed = 0; !second.valid(); ++allowed) {
    ASSERT_TRUE(first.valid());
    runs_short(allowed, [&] { second = first.then(lane, step); });
  }
  source.set_value(bulky{});
  EXPECT_EQ(second.get(), 200U);
}

SHORTAGE_TEST(for_the_message_of_a_refusal_throws) {
  work_stealing_pool pool;
  pool.shutdown();
  int allowed = 0;
  EXPECT_THROW(while (runs_short(allowed++, [&] { post(pool, nothing); })){}, rejected_execution);
  EXPECT_GT(allowed, 1);
}

SHORTAGE_TEST(to_note_replace_or_report_a_sleeper_leaves_the_monitor_running) {
  std::mutex gate;
  work_stealing_pool pool(with_threads(1));
  std::unique_lock closed(gate);
  post(pool, [&] { const std::lock_guard passing(gate); });
  wait_for_count(pool, &executor_stats::running, 1);
  fifo_executor lane(with_threads(1));
  submit(lane, nothing).get();  // This thread now has blocks to spare.
  future<void> queued;
  {
    const memory_shortage none(1, has_address_sanitizer() ? 1 : 0);  // There a task is not pooled.
    queued = submit(pool, nothing);
    // The monitor logs between its attempts at a thread.
    wait_until([] { return count_memory().refused_allocations > 12; });
  }
  queued.get();
  EXPECT_GT(pool.stats().rescues, 0U);
}

SHORTAGE_TEST(for_a_new_executor_leaves_the_others_whole) {
  std::vector<std::unique_ptr<fifo_executor>> lanes(40);
  for (std::unique_ptr<fifo_executor>& lane : lanes) {
    for (int allowed = 0; lane == nullptr; ++allowed) {
      runs_short(allowed, [&] { lane = std::make_unique<fifo_executor>(with_threads(1)); });
    }
  }
  for (const std::unique_ptr<fifo_executor>& lane : lanes) {
    EXPECT_EQ(submit(*lanes.front(), nothing).then(*lane, current_executor).get(), lane.get());
  }
}

SHORTAGE_TEST(for_an_earlier_timer_does_not_lose_a_later_one) {
  fifo_executor lane(with_threads(1));
  submit_after(lane, 0s, nothing).get();
  bool was_short = true;
  for (int allowed = 0; was_short; ++allowed) {
    future<void> later = submit_after(lane, 20ms, nothing);
    timer earlier;
    was_short = runs_short(allowed, [&] { earlier = post_after(lane, 10ms, nothing); });
    later.wait();
  }
}

SHORTAGE_TEST(for_a_guest_does_not_end_a_join_early) {
  registry().configure(compute, with_exactly(1));
  const occupation busy(registry().get(compute), 1);
  bool has_run = false;
  task_group group;
  group.fork([&] { has_run = true; });
  EXPECT_TRUE(runs_short(0, [&] { group.join(); }));
  EXPECT_TRUE(has_run);
}

SHORTAGE_TEST(for_a_thiefs_join_does_not_hide_an_algorithms_exception) {
  struct failure {};  // It needs no operator new.
  const lost_exceptions lost;
  for (const bool is_a_loop : {false, true}) {
    std::atomic<bool> has_tried{false};
    work_stealing_pool pool(with_exactly(2));
    occupation thief(pool, 1);  // It has never forked, so its deque has no memory yet.
    const auto fail_after_the_thief = [&] {
      post(pool, [&] { has_tried = true; });  // A thief takes forks before tasks.
      const memory_shortage none(1);
      thief.release();
      spin_until_set(has_tried);
      throw failure();
    };
    future<void> algorithm = submit(pool, [&] {
      if (is_a_loop) {
        parallel_for(
            0, 4, [&](int item) { item == 0 ? fail_after_the_thief() : nothing(); }, grain{1});
      } else {
        parallel_invoke(fail_after_the_thief, nothing, nothing);
      }
    });
    EXPECT_THROW(algorithm.get(), failure);
  }
  EXPECT_EQ(lost.messages(), strings(2, std::bad_alloc().what()));
}

SHORTAGE_TEST(still_wakes_the_worker_in_a_poller) {
  work_stealing_pool pool(with_exactly(1));
  boost::asio::io_context events;
  auto poller = std::make_unique<asio_poller>(pool, events);
  wait_for_count(pool, &executor_stats::idle_threads, 1);
  runs_short(0, [&] { poller.reset(); });
  EXPECT_EQ(submit(pool, current_executor).get(), &pool);
}

SHORTAGE_TEST(for_a_recording_drops_its_events) {
  recording_options options;
  options.trace_path = testing::TempDir() + "tine_shortage_" + std::to_string(getpid());
  fifo_executor lane(with_exactly(1));
  for (int allowed = 0; allowed < 6; ++allowed) {
    occupation busy(lane, 1);
    const future<void> queued = submit(lane, nothing);
    recording trace(options);
    runs_short(allowed, [&] {
      busy.release();
      queued.wait();
    });
    const recording_summary kept = trace.stop();
    EXPECT_GT(kept.events + kept.dropped_events, 0U);
  }
  std::remove(options.trace_path.c_str());
}

SHORTAGE_TEST(for_a_diagnosis_throws) {
  executor_stats before;
  before.parallelism = 1;
  executor_stats after = before;
  after.taken_at += 1s;
  after.time.busy = 1s;
  after.submitted = after.completed = 100'000'000;
  std::vector<finding> found;
  int allowed = 0;
  while (runs_short(allowed++, [&] { found = diagnose(before, after); })) {
  }
  EXPECT_FALSE(found.empty());
}

SHORTAGE_TEST(for_a_report_throws) {
  recording_options options;
  options.report_path = testing::TempDir() + "tine_shortage_" + std::to_string(getpid());
  fifo_executor lane(with_exactly(1));
  bool was_short = true;
  int allowed = 0;
  for (; was_short; ++allowed) {
    recording report(options);
    submit(lane, nothing).get();
    was_short = runs_short(allowed, [&] { report.stop(); });
  }
  EXPECT_GT(allowed, 1);
  EXPECT_EQ(std::remove(options.report_path.c_str()), 0);
}

SHORTAGE_TEST(for_the_text_of_a_ported_pool_throws) {
  const compat::ForkJoinPool pool(1);
  std::string text;
  int allowed = 0;
  while (runs_short(allowed++, [&] { text = pool.toString(); })) {
  }
  EXPECT_EQ(text, pool.toString());
  allowed = 0;
  EXPECT_THROW(while (runs_short(allowed++, [] { const compat::ForkJoinPool none(0); })){},
               compat::IllegalArgumentException);
}

SHORTAGE_TEST(at_exit_still_finishes_the_tasks) {
  static std::atomic<const memory_shortage*> endless{nullptr};
  static std::atomic<bool> has_finished{false};
  std::atexit([] { std::_Exit(has_finished ? EXIT_SUCCESS : EXIT_FAILURE); });
  post(compute, [] {
    wait_until([] { return endless != nullptr; });
    has_finished = true;
  });
  std::atexit([] { endless = new memory_shortage(1); });
}

SHORTAGE_TEST(at_exit_still_ends_the_threads) {
  static std::atomic<const memory_shortage*> endless{nullptr};
  submit(compute, nothing).get();
  std::atexit([] { endless = new memory_shortage(1); });
}

SHORTAGE_TEST(to_drain_a_ported_pool_loses_no_task) {
  struct drainable_pool : compat::ForkJoinPool {
    using ForkJoinPool::drainTasksTo;
    using ForkJoinPool::ForkJoinPool;
  } pool(1);
  const occupation busy(pool, 1);
  constexpr std::size_t tasks = 9;
  for (std::size_t task = 0; task < tasks; ++task) {
    pool.execute(nothing);
  }
  std::vector<compat::Ref<compat::ForkJoinTask<>>> drained;
  while (runs_short(1, [&] { pool.drainTasksTo(drained); })) {
  }
  EXPECT_EQ(drained.size(), tasks);
}

SHORTAGE_TEST(for_invoke_any_throws) {
  compat::ForkJoinPool pool(1);
  const std::vector<std::function<int()>> rivals(3, [] { return 1; });
  occupation busy(pool, 1);
  int allowed = 0;
  EXPECT_THROW(while (runs_short(allowed++, [&] { pool.invokeAny(rivals, 0s); })){},
               compat::TimeoutException);
}

TEST(no_thread, to_fire_a_ported_task_refuses_it_at_once) {
  in_fresh_process([] {
    submit_after(io, 0s, nothing).get();  // Starts the timer thread.
    compat::ForkJoinPool pool(1);
    {
      const thread_shortage none;
      ASSERT_THROW(pool.schedule(nothing, 1ms), std::system_error);
    }
    EXPECT_EQ(pool.schedule([] { return 1; }, 1ms)->get(), 1);
  });
}

SHORTAGE_TEST(for_a_new_ported_pool_throws) {
  std::unique_ptr<compat::ForkJoinPool> pool;
  for (int allowed = 0; pool == nullptr; ++allowed) {
    runs_short(allowed, [&] { pool = std::make_unique<compat::ForkJoinPool>(1); });
  }
  EXPECT_EQ(submit(*pool, current_executor).get(), pool.get());
}

SHORTAGE_TEST(still_closes_a_ported_pool_and_its_timers) {
  auto pool = std::make_unique<compat::ForkJoinPool>(1);
  const auto periodic = pool->scheduleAtFixedRate(nothing, 1h, 1h);
  std::atomic<bool> has_ended = false;
  const auto refused_before = count_memory().refused_allocations;
  std::latch started(1);
  post(*pool, [&] {
    started.count_down();
    wait_until([&] { return count_memory().refused_allocations > refused_before; });
    has_ended = true;
  });
  started.wait();
  // A new thread, which the layer has made no object for.
  std::thread([&] { runs_short(0, [&] { pool.reset(); }); }).join();
  EXPECT_TRUE(has_ended);
  EXPECT_TRUE(periodic->isCancelled());
}

TEST(a_dump, throws_and_harms_nothing_whichever_allocation_fails) {
  blocking_executor own;
  promise<void> awaited;
  future<void> waiter = submit(own, [result = awaited.get_future()]() mutable { result.get(); });
  wait_until([] { return dump_tasks().find("waiting for") != std::string::npos; });
  int failures = 0;
  std::string dump;
  while (runs_short(failures, [&] { dump = dump_tasks(); })) {
    ++failures;
  }
  EXPECT_FALSE(dump.empty());
  EXPECT_GT(failures, 0);
  awaited.set_value();
  waiter.get();
}

}  // namespace
}  // namespace tine::test
