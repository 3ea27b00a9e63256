// How executors behave in a simulation, and after it.

#include <future>
#include <latch>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>

#include "simulation/outcomes.hpp"
#include "support/request_ids.hpp"
#include "support/toolchain.hpp"

namespace tine::test {
namespace {

TEST(simulated_executors, stand_in_for_real_ones_which_stay_untouched) {
  fifo_executor own(with_threads(1));
  executor& registered = registry().get(compute);
  task_queue made_before(compute);
  const std::thread::id real_thread = submit(own, std::this_thread::get_id).get();
  const std::uint64_t submitted = registered.stats().submitted;
  std::optional<task_queue> made_inside;
  {
    const simulation world;
    made_inside.emplace(own);
    EXPECT_EQ(submit(own, std::this_thread::get_id).get(), std::this_thread::get_id());
    EXPECT_EQ(submit(made_before, std::this_thread::get_id).get(), std::this_thread::get_id());
    EXPECT_EQ(submit(*made_inside, current_executor).get(), &own);
    EXPECT_EQ(submit(current_executor).then([](executor* first) { return first; }).get(),
              &registered);
    EXPECT_EQ(own.stats().completed, 2U);
    EXPECT_EQ(registered.stats().threads, 0);
    own.shutdown();
  }
  EXPECT_EQ(registered.stats().submitted, submitted);
  EXPECT_EQ(submit(*made_inside, std::this_thread::get_id).get(), real_thread);
  EXPECT_NE(submit(made_before, std::this_thread::get_id).get(), std::this_thread::get_id());
}

TEST(simulated_executors, leave_real_work_to_real_threads) {
  std::latch may_go_on(1);
  future<std::thread::id> real = submit(io, [&] {
    may_go_on.wait();
    return submit_after(latency, 1ms, std::this_thread::get_id).get();
  });
  const simulation world;
  may_go_on.count_down();
  std::thread([&] { real.wait(); }).join();
  EXPECT_NE(real.get(), std::this_thread::get_id());
  EXPECT_EQ(world.elapsed(), 0s);
}

TEST(simulated_executors, keep_their_limits) {
  const simulation world;
  executor_options options = with_exactly(2);
  options.queue_capacity = 1;
  options.when_full = when_full::block;
  blocking_executor two_threads(options);
  for (int index = 0; index < 6; ++index) {
    post(two_threads, [] { sleep_for(1min).get(); });
  }
  EXPECT_EQ(world.elapsed(), 2min);
  two_threads.wait_idle();
  EXPECT_EQ(world.elapsed(), 3min);
}

TEST(simulated_executors, have_no_worker_to_spare_for_a_task_that_takes_time) {
  simulation world;
  work_stealing_pool pool(with_threads(2));
  for (int index = 0; index < 8; ++index) {
    post(pool, [&] { world.advance(1s); });
  }
  pool.wait_idle();
  EXPECT_EQ(world.elapsed(), 4s);
  for (int index = 0; index < 8; ++index) {
    post(pool, [&] { managed_block([&] { world.advance(1s); }); });
  }
  pool.wait_idle();
  EXPECT_EQ(world.elapsed(), 5s);
}

TEST(simulated_executors, take_the_continuations_of_futures_from_before_and_give_them_back) {
  future<void> real = submit(io, nothing);
  real.wait();
  const auto where = [] { return std::pair(current_executor(), std::this_thread::get_id()); };
  const std::pair here(&registry().get(io), std::this_thread::get_id());
  shared_future<void> cached = real.share();
  for (int round = 0; round < 2; ++round) {
    const simulation world;
    EXPECT_EQ(cached.to_future().then(where).get(), here);
    cached = submit(io, nothing).share();
  }
  const std::pair afterwards = cached.to_future().then(where).get();
  EXPECT_EQ(afterwards.first, here.first);
  EXPECT_NE(afterwards.second, here.second);
}

TEST(simulated_executors, let_a_last_thread_run_the_task_that_it_waits_for) {
  try_seeds(10, [] {
    fifo_executor lane(with_exactly(1));
    work_stealing_pool pool(with_exactly(1));
    const auto nested = [] { return submit(*current_executor(), [] { return 1; }).get(); };
    return submit(lane, nested).get() + submit(pool, nested).get() == 2;
  });
}

TEST(simulated_executors, give_a_fork_to_another_stack_while_its_owner_waits) {
  try_seeds(20, [] {
    channel<int> line(1);
    return join([&] { return line.receive().get(); }, [&] { line.send(7).get(); }).first == 7;
  });
}

TEST(simulated_executors, run_calls_and_a_timed_wait_for_one) {
  const simulation world;
  std::future<std::thread::id> call = tine::async(std::this_thread::get_id);
  EXPECT_EQ(call.wait_for(1h),
            has_libstdcxx ? std::future_status::ready : std::future_status::deferred);
  EXPECT_EQ(call.get(), std::this_thread::get_id());
  static_cast<void>(tine::async([] { sleep_for(1h).get(); }));
  EXPECT_EQ(world.elapsed(), 1h);
}

TEST(simulated_executors, keep_each_waiting_tasks_context_and_exception) {
  const request_ids_carried hook;
  const auto waiting_in_a_handler = [](int id, std::chrono::hours time) {
    request_id = id;
    try {
      throw_error(id == 1 ? "one" : "two");
    } catch (const std::runtime_error&) {
      sleep_for(time).get();
      return message_of<std::runtime_error>([] { throw; }) + std::to_string(request_id);
    }
  };
  const simulation world;
  request_id = 9;
  future<std::string> first = submit(latency, waiting_in_a_handler, 1, 1h);
  future<std::string> second = submit(latency, waiting_in_a_handler, 2, 2h);
  EXPECT_EQ(first.get(), "one1");
  EXPECT_EQ(request_id, 9);
  EXPECT_EQ(std::current_exception(), nullptr);
  EXPECT_EQ(second.get(), "two2");
  request_id = 0;
}

TEST(simulation_end, runs_what_can_run_and_cancels_the_rest) {
  const auto captured = std::make_shared<int>();
  promise<void> never;
  future<void> delayed;
  future<void> sleeping;
  future<void> blocked;
  bool has_run = false;
  {
    const simulation world;
    delayed = submit_after(io, 1h, [captured] {});
    sleeping = spawn(awaiting(sleep_for(1h).then([captured] {})));
    blocked = submit([&, captured] { never.get_future().get(); });
    post_every(latency, 1s, [captured] {});
    post([&] { has_run = true; });
  }
  EXPECT_TRUE(has_run);
  EXPECT_THROW(delayed.get(), task_cancelled);
  EXPECT_THROW(sleeping.get(), std::runtime_error);
  EXPECT_THROW_WITH(blocked.get(), task_cancelled, "the simulation ended");
  EXPECT_EQ(captured.use_count(), 1);
}

TEST(simulation_end, frees_the_places_of_a_queue_that_outlives_it) {
  task_queue serial(compute, limited_to(1));
  channel<int> silent(1);
  future<std::optional<int>> listening;
  {
    const simulation world;
    listening = spawn(serial, awaiting(silent.receive()));
    post(serial, [] { ADD_FAILURE(); });
  }
  EXPECT_TRUE(listening.is_ready());
  EXPECT_EQ(submit(serial, [] { return 1; }).get(), 1);
}

TEST(simulation_end, leaves_the_real_backlog_of_its_executors_alone) {
  task_queue serial(io, limited_to(1));
  std::latch release(1);
  post(serial, [&] { release.wait(); });
  future<int> behind = submit(serial, [] { return 1; });
  try_seeds(1, [] {
    task_queue own(io, limited_to(1));
    submit(own, nothing).get();
  });
  release.count_down();
  EXPECT_EQ(behind.get(), 1);
}

TEST(simulation_end, starts_no_task_of_a_test_that_has_returned_false) {
  const auto failing_test = [] {
    post([] { ADD_FAILURE(); });
    return false;
  };
  EXPECT_THROW_WITH(try_seeds(1, failing_test), seed_failure, "it returned false");
}

TEST(simulation_end, starts_no_task_while_an_exception_unwinds) {
  future<void> unstarted;
  const auto failing_test = [&] {
    unstarted = submit([] { ADD_FAILURE(); });
    throw_error("failed");
  };
  EXPECT_THROW(try_seeds(1, failing_test), seed_failure);
  EXPECT_THROW(unstarted.get(), task_cancelled);
}

TEST(simulation_end, leaves_a_real_drain_nothing_to_wait_for) {
  in_fresh_process([] {
    promise<void> never;
    {
      const simulation world;
      static_cast<void>(never.get_future().then([](future<void> /*refused*/) {}));
    }
    silence_log();
    EXPECT_EQ(registry().drain(1h), 0U);
  });
}

TEST(simulation_end, need_not_come_before_the_exit) {
  in_fresh_process([] {
    static const simulation world;
    post([] { std::abort(); });
  });
}

}  // namespace
}  // namespace tine::test
