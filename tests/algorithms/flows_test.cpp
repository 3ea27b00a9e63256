// The algorithms that find their work as they go: walks, pipelines and task graphs.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <latch>
#include <memory>
#include <optional>
#include <semaphore>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include <tine/tine.hpp>

#include "algorithms/algorithm_test.hpp"
#include "support/capture.hpp"
#include "support/request_ids.hpp"
#include "support/waiting.hpp"

namespace tine::test {
namespace {

using Flows = algorithm_test;
INSTANTIATE_TEST_SUITE_P(Workers, Flows, every_place());

using owned_int = std::unique_ptr<int>;

/// A pipeline's first stage that gives 0, 1, ..., count - 1.
auto counting_to(int count) {
  return [count, next = 0]() mutable {
    return next < count ? std::optional(std::make_unique<int>(next++)) : std::nullopt;
  };
}

TEST_P(Flows, AWalkReachesWhatASerialSearchDoes) {
  in_place([&] {
    for (const std::size_t size : sizes(20'000)) {
      std::vector<std::array<std::size_t, 2>> edges(size + 1);
      std::ranges::generate(edges, [&] {
        return std::array{random() % (size + 1), random() % (size + 1)};
      });
      std::vector<int> expected(size + 1);
      for (std::vector<std::size_t> open{0}; !open.empty();) {
        const std::size_t at = open.back();
        open.pop_back();
        if (std::exchange(expected[at], 1) == 0) {
          open.insert(open.end(), edges[at].begin(), edges[at].end());
        }
      }
      std::vector<std::atomic<int>> seen(size + 1);
      parallel_walk({std::size_t{0}}, [&](std::size_t at, feeder<std::size_t>& more) {
        if (seen[at].exchange(1) == 0) {
          more.add(edges[at][0]), more.add(edges[at][1]);
        }
      });
      ASSERT_TRUE(std::equal(seen.begin(), seen.end(), expected.begin()));
    }
  });
}

TEST_P(Flows, AWalkIsAnyDepthTakesMoveOnlyItemsAndFreesThemAfterAFailure) {
  in_place([] {
    std::vector<owned_int> roots;
    roots.push_back(std::make_unique<int>(100'000));
    std::atomic<int> visits{0};
    parallel_walk(std::move(roots), [&](owned_int left, feeder<owned_int>& more) {
      if (++visits, --*left > 0) {
        more.add(std::move(left));
      }
    });
    EXPECT_EQ(visits, 100'000);

    const auto shared = std::make_shared<int>();
    const auto fail_once = [&](const std::shared_ptr<int>& item, auto& more) {
      parallel_for(0, 3, [&](int /*copy*/) { more.add(item); });
      if (++visits == 101'000) {
        throw std::range_error("deep");
      }
    };
    EXPECT_THROW(parallel_walk({shared}, fail_once), std::range_error);
    EXPECT_EQ(shared.use_count(), 1);
    parallel_walk(std::vector<std::shared_ptr<int>>(), fail_once);
  });
}

TEST(Walk, LetsOthersStartOnWhatARunningCallHasAdded) {
  work_stealing_pool pool(with_exactly(6));
  std::latch all_running(6);
  run_on(pool, [&] {
    parallel_walk({5}, [&](int left, feeder<int>& more) {
      if (left > 0) {
        more.add(left - 1);
      }
      all_running.arrive_and_wait();
    });
  });
  EXPECT_TRUE(all_running.try_wait());
}

TEST(Walk, EndsOnAPoolThatIsStoppedUnderIt) {
  work_stealing_pool pool(with_threads(4));
  std::atomic<int> visits{0};
  run_on(pool, [&] {
    parallel_walk({0, 1, 2, 3}, [&](int item, feeder<int>& more) {
      const int visit = ++visits;
      if (visit == 1'000) {
        pool.shutdown_now();
      }
      if (visit <= 50'000) {
        more.add(item);
      }
    });
  });
  EXPECT_EQ(visits, 50'004);
}

TEST_P(Flows, APipelineKeepsItsOrdersAndItsBound) {
  fifo_executor elsewhere(with_threads(2));
  in_place([&] {
    for (const int limit : {1, 2, 7, 1'000}) {
      for (const int count : {0, 1, 500}) {
        peak_counter in_flight;
        int serial_calls = 0;
        std::vector<int> written;
        const auto first = [&, next = counting_to(count)]() mutable {
          auto item = next();
          if (item) {
            in_flight.enter();
          }
          return item;
        };
        const auto to_text = [](owned_int item) { return std::to_string(*item); };
        const auto count_call = [&](std::string& text) { return ++serial_calls, std::stoi(text); };
        const auto write = [&](int number) { written.push_back(number), in_flight.leave(); };
        const auto size = static_cast<std::size_t>(limit);
        parallel_pipeline(size, in_order_stage(first), parallel_stage(to_text),
                          serial_stage(count_call), in_order_stage(write));
        ASSERT_EQ(std::exchange(written, {}), first_integers(count));
        parallel_pipeline(size, serial_stage(io, first), parallel_stage(to_text),
                          serial_stage(elsewhere, count_call), in_order_stage(io, write));
        ASSERT_EQ(written, first_integers(count));
        ASSERT_EQ(serial_calls, 2 * count);
        ASSERT_LE(in_flight.peak(), limit);
      }
    }
  });
}

TEST_P(Flows, APipelineStopsAtAnExceptionInAnyStageAndFreesItsItems) {
  in_place([] {
    for (int failing = 0; failing < 4; ++failing) {
      const auto shared = std::make_shared<int>();
      const auto step = [failing](int stage) {
        return
            [=, calls = std::make_shared<std::atomic<int>>(0)](const std::shared_ptr<int>& item) {
              return stage == failing && ++*calls == 50 ? throw std::range_error("stage") : item;
            };
      };
      const auto endless = [&, first = step(0)] { return std::optional(first(shared)); };
      EXPECT_THROW(parallel_pipeline(8, in_order_stage(io, endless), parallel_stage(step(1)),
                                     parallel_stage(io, step(2)), in_order_stage(step(3))),
                   std::range_error);
      EXPECT_EQ(shared.use_count(), 1);
    }
  });
}

TEST(Pipeline, RunsEachStageWhereItSaysAndOverlapsThoseThatBlock) {
  work_stealing_pool pool(with_threads(1));
  std::latch on_target(4);
  std::latch announced(4);
  const auto wait_on_io = [&](owned_int item) {
    EXPECT_EQ(current_executor(), &registry().get(io));
    return on_target.arrive_and_wait(), *item;
  };
  const auto wait_on_pool = [&](int /*item*/) {
    EXPECT_EQ(current_executor(), &pool);
    managed_block([&] { announced.arrive_and_wait(); });
  };
  run_on(pool, [&] {
    parallel_pipeline(4, in_order_stage(counting_to(4)), parallel_stage(io, wait_on_io),
                      parallel_stage(wait_on_pool));
  });
}

TEST(Pipeline, NeedsNoThreadOfItsPoolButTheCaller) {
  work_stealing_pool pool(with_exactly(1));
  std::binary_semaphore answered(1);
  int sum = 0;
  const auto ask = [&, next = counting_to(20)]() mutable { return answered.acquire(), next(); };
  const auto answer = [&](owned_int item) { sum += *item, answered.release(); };
  run_on(pool, [&] { parallel_pipeline(4, in_order_stage(io, ask), serial_stage(pool, answer)); });
  EXPECT_EQ(sum, 190);
}

TEST(Pipeline, DoesNotNestOnATargetThatLeavesItsStagesToTheCaller) {
  executor_options options = with_exactly(1);
  options.queue_capacity = 1;
  options.when_full = when_full::run_in_caller;
  fifo_executor full(options);
  const occupation busy(full, 1);
  post(full, nothing);
  int items = 0;
  parallel_pipeline(1, in_order_stage(full, counting_to(20'000)),
                    serial_stage(full, [&](owned_int /*item*/) { ++items; }));
  EXPECT_EQ(items, 20'000);
}

TEST(Walk, RunsEveryItemInTheCallersContext) {
  const request_ids_carried carried;
  work_stealing_pool pool(with_exactly(2));
  std::latch both_running(2);
  run_on(pool, [&] {
    request_id = 7;
    parallel_walk({0}, [&](int item, feeder<int>& more) {
      EXPECT_EQ(request_id, 7);
      if (item == 0) {
        request_id = 8;
        more.add(1);
        request_id = 7;
      }
      both_running.arrive_and_wait();
    });
  });
}

TEST(Pipeline, FailsIfATargetRefusesOrDropsAStage) {
  fifo_executor target(with_exactly(1));
  const auto run = [&](std::size_t limit) {
    parallel_pipeline(limit, in_order_stage(counting_to(9)),
                      serial_stage(target, [](owned_int /*item*/) {}));
  };
  EXPECT_THROW_WITH(run(0), std::invalid_argument, "at least 1");
  {
    const occupation busy(target, 1);
    future<void> waiting = submit(run, 2U);
    wait_for_count(target, &executor_stats::queued, 1);
    target.shutdown_now();
    EXPECT_THROW(waiting.get(), task_cancelled);
  }
  EXPECT_THROW(run(2), rejected_execution);
}

TEST_P(Flows, AGraphRunsEachTaskAfterItsPredecessorsInEveryRun) {
  in_place([&] {
    for (const std::size_t size : sizes(5'000)) {
      task_graph graph;
      std::vector<task_graph::node> nodes;
      std::vector<int> runs(size);
      for (std::size_t task = 0; task < size; ++task) {
        std::vector<std::size_t> before(task == 0 ? 0 : random() % 4);
        std::ranges::generate(before, [&] { return random() % 2 == 0 ? 0 : random() % task; });
        nodes.push_back(graph.add([&runs, task, before] {
          ++runs[task];
          for (const std::size_t earlier : before) {
            ASSERT_EQ(runs[earlier], runs[task]);
          }
        }));
        for (const std::size_t earlier : before) {
          graph.add_edge(nodes[earlier], nodes[task]);
        }
      }
      graph.run();
      task_graph(std::move(graph)).run();
      ASSERT_EQ(std::ranges::count(runs, 2), size);
    }
  });
}

TEST(Graph, RefusesACycleByNameAndOtherMistakes) {
  task_graph graph;
  const auto never = [] { ADD_FAILURE(); };
  const auto start = graph.add("start", never);
  const auto link = graph.add("link", never);
  const auto unnamed = graph.add(never);
  graph.add_edge(start, link);
  graph.add_edge(link, unnamed);
  graph.check();
  graph.add_edge(unnamed, link);
  EXPECT_THROW_WITH(graph.run(), std::invalid_argument, R"(cycle: "link" -> "#2" -> "link")");

  task_graph other;
  const auto growing = other.add([&] { other.add(nothing); });
  EXPECT_THROW(graph.add_edge(start, growing), std::invalid_argument);
  EXPECT_THROW(graph.add_edge({}, start), std::invalid_argument);
  EXPECT_THROW_WITH(other.run(), std::logic_error, "while it runs");
}

TEST(Graph, PassesAFailureOrACancellationOnAndCanRunAgain) {
  work_stealing_pool pool(with_threads(2));
  std::function<void()> trouble;
  std::atomic<bool> is_watching{false};
  int dependents_run = 0;
  task_graph graph;
  const auto first = graph.add([&] { trouble(); });
  graph.add_edge(first, graph.add([&] { ++dependents_run; }));
  graph.add([&](const cancel_token& token) {
    is_watching = true;
    spin_until([&] { return token.is_cancelled(); });
  });
  const auto run_with = [&](const std::function<void()>& cause, const cancel_token& token) {
    trouble = [&] { spin_until([&] { return is_watching.exchange(false); }), cause(); };
    run_on(pool, [&] { graph.run(token); });
  };
  EXPECT_THROW(run_with([] { throw std::range_error("first"); }, {}), std::range_error);
  const cancel_source stop;
  EXPECT_THROW(run_with([&] { stop.cancel(); }, stop.token()), task_cancelled);
  EXPECT_EQ(dependents_run, 0);
}

TEST(Graph, IsDrawnWithItsNamesAsText) {
  task_graph graph;
  const auto odd = graph.add("a \"b\" \\N &lt;\n", nothing);
  graph.add_edge(odd, graph.add(nothing));
  EXPECT_EQ(graph.to_dot(), R"(digraph {
  0 [label="a \"b\" \\N &amp;lt;\n"];
  1 [label="#1"];
  0 -> 1;
}
)");
}

TEST(SimulatedFlows, TakeTheOrdersThatAreOpenAndNoOthers) {
  std::set<std::string> orders;
  try_seeds(40, [&] {
    std::string order;
    task_graph graph;
    const auto adding = [&](char letter) {
      return graph.add([&order, letter] { order += letter; });
    };
    const auto first = adding('a');
    graph.add_edge(first, adding('b'));
    graph.add_edge(first, adding('c'));
    graph.run();
    parallel_pipeline(3, in_order_stage(io, counting_to(3)),
                      parallel_stage([](owned_int item) { return std::to_string(*item); }),
                      in_order_stage([&](const std::string& text) { order += text; }));
    orders.insert(order);
  });
  EXPECT_EQ(orders, (std::set<std::string>{"abc012", "acb012"}));
}

}  // namespace
}  // namespace tine::test
