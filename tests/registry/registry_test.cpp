// Tags, and the registry's life from first use to shutdown.

#include <atomic>
#include <chrono>
#include <latch>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "support/capture.hpp"
#include "support/process.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

void add_fifo(const std::string& name) {
  registry().add(tag{name}, std::make_shared<fifo_executor>());
}

TEST(tag, ignores_case_and_surrounding_spaces) {
  static_assert(tag{" Disk_2\t"}.name() == "disk_2");
  EXPECT_NE(tag{"disk"}, tag{"disks"});
  EXPECT_EQ(&registry().get(tag{" IO "}), &registry().get(io));
}

TEST(tag, refuses_malformed_names) {
  for (const char* text : {"2fast", "_x", "two words", "a-b", "caf\xc3\xa9"}) {
    EXPECT_THROW_WITH(tag{text}, std::invalid_argument, "a tag is a letter");
  }
  EXPECT_THROW_WITH(tag{"a-b"}, std::invalid_argument, "a-b");
  EXPECT_THROW_WITH(tag{" "}, std::invalid_argument, "empty");
  EXPECT_EQ(tag{std::string(46, 'a')}.name(), std::string(46, 'a'));
  EXPECT_THROW_WITH(tag{std::string(47, 'a')}, std::invalid_argument, "46");
}

TEST(registry, starts_only_what_is_given_work) {
  in_fresh_process([] {
    const int before = process_threads();
    registry().configure(compute, with_threads(3));
    EXPECT_NE(dynamic_cast<work_stealing_pool*>(&registry().get(compute)), nullptr);
    EXPECT_NE(dynamic_cast<fifo_executor*>(&registry().get(latency)), nullptr);
    EXPECT_NE(dynamic_cast<blocking_executor*>(&registry().get(io)), nullptr);
    EXPECT_EQ(registry().stats().size(), 3U);
    EXPECT_EQ(managed_block([] { return 1; }), 1);
    EXPECT_EQ(process_threads(), before);

    submit(latency, nothing).get();
    for (const executor_stats& seen : registry().stats()) {
      EXPECT_EQ(seen.started_threads > 0, seen.name == "latency") << seen.name;
    }
  });
}

TEST(registry, routes_by_tag_and_defaults_to_compute) {
  for (const tag& name : {compute, latency, io}) {
    executor* const target = &registry().get(name);
    EXPECT_EQ(submit(name, current_executor).get(), target);
    EXPECT_EQ(async(name, current_executor).get(), target);
    EXPECT_EQ(submit(name, [] { return submit(current_executor).get(); }).get(),
              &registry().get(compute));
  }
  std::atomic<executor*> posted_on{nullptr};
  post([&] { posted_on = current_executor(); });
  registry().get(compute).wait_idle();
  EXPECT_EQ(posted_on, &registry().get(compute));
}

TEST(registry, an_unknown_tag_is_an_error_that_lists_the_known_ones) {
  const tag unknown{"gpu"};
  for (const char* mention : {"gpu", "compute", "latency", "io"}) {
    EXPECT_THROW_WITH(submit(unknown, nothing), std::invalid_argument, mention);
  }
  EXPECT_THROW(post(unknown, nothing), std::invalid_argument);
  EXPECT_THROW(async(unknown, nothing).get(), std::invalid_argument);
  EXPECT_THROW(registry().configure(unknown, {}), std::invalid_argument);
}

TEST(registry, configure_works_until_the_first_task) {
  in_fresh_process([] {
    executor& pool = registry().get(compute);
    executor_options options = with_exactly(5);
    options.name = "renamed";
    registry().configure(compute, options);
    EXPECT_EQ(pool.stats().name, "renamed");
    registry().configure(compute, with_threads(3));
    EXPECT_THROW(registry().configure(compute, with_threads(0)), std::invalid_argument);
    submit(nothing).get();
    EXPECT_THROW_WITH(registry().configure(compute, with_threads(4)), std::logic_error, "compute");
    EXPECT_EQ(pool.stats().name, "compute");
    EXPECT_EQ(pool.stats().parallelism, 3);
    EXPECT_EQ(pool.stats().max_threads, 4096);
    EXPECT_NO_THROW(registry().configure(io, with_threads(1)));
  });
}

TEST(registry, a_join_counts_as_the_first_use_of_compute) {
  in_fresh_process([] {
    join(nothing, nothing);
    EXPECT_THROW(registry().configure(compute, with_threads(4)), std::logic_error);
  });
}

TEST(registry, added_executors_are_kept_listed_and_named) {
  in_fresh_process([] {
    const tag disk{"disk"};
    registry().add(disk, std::make_shared<blocking_executor>());
    add_fifo("audio");
    registry().configure(disk, with_exactly(2));
    EXPECT_EQ(submit(disk, current_executor).get(), &registry().get(disk));
    EXPECT_EQ(registry().tags(), (std::vector{compute, latency, io, disk, tag{"audio"}}));
    EXPECT_EQ(registry().stats().at(3).max_threads, 2);
    EXPECT_EQ(registry().stats().at(4).name, "audio");
    EXPECT_THROW_WITH(registry().get(tag{"disc"}), std::invalid_argument, "disk");
  });
}

TEST(registry, add_refuses_taken_and_colliding_tags_null_and_a_257th) {
  in_fresh_process([] {
    add_fifo("net_max");
    for (const char* name : {"IO", "net_max", "io_max", "net"}) {
      EXPECT_THROW(add_fifo(name), std::invalid_argument) << name;
    }
    EXPECT_THROW_WITH(add_fifo("io_max"), std::invalid_argument, "TINE_IO_MAX_THREADS");
    EXPECT_THROW(registry().add(tag{"none"}, nullptr), std::invalid_argument);
    add_fifo("io_maximum");
    for (int added = 5; added < 256; ++added) {
      add_fifo("extra" + std::to_string(added));
    }
    EXPECT_THROW_WITH(add_fifo("one_more"), std::invalid_argument, "256");
    EXPECT_EQ(registry().tags().size(), 256U);
  });
}

TEST(registry, threads_may_race_to_first_use_and_to_add) {
  in_fresh_process([] {
    constexpr int racers = 8;
    std::latch start(racers);
    std::atomic<int> winners{0};
    std::vector<std::jthread> threads;
    threads.reserve(static_cast<std::size_t>(racers));
    for (int racer = 0; racer < racers; ++racer) {
      threads.emplace_back([&] {
        start.arrive_and_wait();
        submit(nothing).get();
        winners +=
            message_of<std::invalid_argument>([] { add_fifo("prize"); }) == "nothing was thrown"
                ? 1
                : 0;
        submit(tag{"prize"}, nothing).get();
      });
    }
    threads.clear();
    EXPECT_EQ(winners, 1);
    EXPECT_EQ(registry().get(compute).stats().submitted, racers);
    EXPECT_EQ(registry().get(tag{"prize"}).stats().submitted, racers);
  });
}

TEST(registry, latency_works_while_compute_and_io_are_stuck) {
  in_fresh_process([] {
    registry().configure(compute, with_exactly(2));
    registry().configure(io, with_exactly(4));
    registry().configure(latency, with_threads(1));
    const occupation stuck_compute(registry().get(compute), 2);
    const occupation stuck_io(registry().get(io), 4);
    std::vector<int> order;
    for (int task = 0; task < 100; ++task) {
      post(latency, [&order, task] { order.push_back(task); });
    }
    const auto timed_out = [] { return submit(io, nothing).wait_for(2ms); };
    EXPECT_EQ(submit(latency, timed_out).get(), std::future_status::timeout);
    EXPECT_EQ(order, first_integers(100));
  });
}

void relay(std::atomic<int>& hops, int left) {
  ++hops;
  if (left > 0) {
    const std::vector<tag> route = registry().tags();
    post(route.at(static_cast<std::size_t>(left) % route.size()), relay, std::ref(hops), left - 1);
  }
}

TEST(registry, shutdown_refuses_outsiders_but_honours_hand_offs) {
  in_fresh_process([] {
    add_fifo("audio");
    fifo_executor unregistered;
    std::atomic<int> hops{0};
    std::latch go(1);
    post(latency, [&] {
      go.wait();
      relay(hops, 500);
    });
    wait_for_count(registry().get(latency), &executor_stats::running, 1);
    EXPECT_EQ(registry().shutdown(1ms), 1U);
    EXPECT_THROW(post(io, nothing), rejected_execution);
    EXPECT_THROW(submit(unregistered, [] { post(io, nothing); }).get(), rejected_execution);
    go.count_down();
    registry().shutdown();
    EXPECT_EQ(hops, 501);
    for (const tag& name : registry().tags()) {
      EXPECT_TRUE(registry().get(name).await_termination(0s)) << name.name();
    }
  });
}

TEST(registry, stays_shut_down) {
  in_fresh_process([] {
    registry().shutdown();
    EXPECT_EQ(registry().shutdown(0s), 0U);
    for (const tag& name : registry().tags()) {
      EXPECT_THROW_WITH(submit(name, nothing), rejected_execution, std::string(name.name()));
      EXPECT_EQ(registry().get(name).stats().started_threads, 0U);
    }
  });
}

TEST(registry, shutdown_from_a_registered_task_throws_and_changes_nothing) {
  in_fresh_process([] {
    EXPECT_THROW(submit(io, [] { registry().shutdown(); }).get(), std::system_error);
    EXPECT_EQ(submit(io, [] { return 1; }).get(), 1);
  });
}

TEST(registry_add, after_shutdown_cancels_timers_whose_captures_use_the_registry) {
  in_fresh_process([] {
    const auto late = std::make_shared<fifo_executor>();
    std::size_t tags_seen = 0;
    post_after(*late, 1h,
               [capture = on_destruction([&] { tags_seen = registry().tags().size(); })] {});
    registry().shutdown();
    registry().add(tag{"late"}, late);
    EXPECT_EQ(tags_seen, 4U);
  });
}

}  // namespace
}  // namespace tine::test
