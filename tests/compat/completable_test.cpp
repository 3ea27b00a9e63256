// What CompletableFuture must do beyond what can be compared with the JDK.

#include <any>
#include <atomic>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "compat/tasks.hpp"
#include "support/process.hpp"

namespace tine::compat {
namespace {

using completable = leak_checked;
using int_future = Ref<CompletableFuture<int>>;
using futures = CompletableFuture<>;

int_future pending_int() { return make<CompletableFuture<int>>(); }

/// Adds one, and is counted while it lives.
struct increment {
  int operator()(int number) const { return number + 1; }
  census counted;
};

int long_chain() { return test::sized(100'000, 1'000'000); }

/// Runs `body` on a stack that a few hundred nested stages would overflow.
void on_small_stack(const std::function<void()>& body) {
  executor_options options;
  options.stack_size = 256 * 1024;
  fifo_executor thread(options);
  submit(thread, body).get();
}

TEST_F(completable, a_million_stages_run_in_constant_stack_and_are_freed) {
  constexpr int stages = 1'000'000;
  on_small_stack([&] {
    const int_future first = pending_int();
    int_future last = first;
    for (int stage = 0; stage < stages; ++stage) {
      last = last->thenApply(increment());
    }
    first->complete(0);
    EXPECT_EQ(last->join(), stages);
    EXPECT_EQ(census::alive, 0);
  });
}

TEST_F(completable, every_kind_of_long_chain_runs_in_constant_stack) {
  const Ref<Executor> direct = [](const Runnable& task) { task(); };
  const int_future one = futures::completedFuture(1);
  const std::vector<std::function<int_future(const int_future&)>> links{
      [&](const int_future& last) { return last->thenApplyAsync(increment(), direct); },
      [&](const int_future& last) { return last->thenCombine(one, std::plus()); },
      [](const int_future& last) { return last->applyToEither(pending_int(), increment()); },
      [&](const int_future& last) {
        return one->thenCompose([&](int /*one*/) { return last->thenApply(increment()); });
      },
      [](const int_future& last) {
        int_future next = pending_int();
        last->thenAccept([next](int number) { next->complete(number + 1); });
        return next;
      }};
  on_small_stack([&] {
    for (const auto& link : links) {
      const int_future first = pending_int();
      int_future last = first;
      for (int stage = 0; stage < long_chain() / 10; ++stage) {
        last = link(last);
      }
      first->complete(0);
      EXPECT_EQ(last->getNow(-1), long_chain() / 10);
    }
  });
}

TEST_F(completable, a_long_chain_that_fails_or_is_never_completed_is_freed) {
  on_small_stack([] {
    for (const bool fails : {true, false}) {
      const int_future first = pending_int();
      int_future last = first;
      for (int stage = 0; stage < long_chain(); ++stage) {
        last = last->thenCombine(first,
                                 [counted = census()](int left, int /*right*/) { return left; });
      }
      if (fails) {
        first->completeExceptionally(std::runtime_error("early"));
        EXPECT_THROW_WITH(last->join(), CompletionException, "early");
      }
    }
  });
}

TEST_F(completable, a_stage_lets_go_of_its_input_and_of_its_function) {
  auto first = make<CompletableFuture<census>>();
  const auto second = first->thenApply([counted = census()](const census& /*value*/) { return 1; });
  const auto cancelled = first->thenRun([counted = census()] {});
  cancelled->cancel(false);
  EXPECT_EQ(census::alive, 1);
  std::exchange(first, nullptr)->complete({});
  EXPECT_EQ(census::alive, 0);
  EXPECT_EQ(second->join(), 1);
}

TEST_F(completable, a_future_that_stays_pending_does_not_collect_the_races_it_has_lost) {
  const auto never = make<CompletableFuture<census>>();
  for (int race = 0; race < 1'000; ++race) {
    const auto quick = make<CompletableFuture<census>>();
    futures::anyOf(never, quick);
    quick->complete({});
  }
  EXPECT_LT(census::alive, 20);
}

TEST_F(completable, a_timeout_lets_go_of_a_future_that_ends_first) {
  make<CompletableFuture<census>>()->orTimeout(1h)->complete({});
  EXPECT_EQ(ForkJoinPool::commonPool().getDelayedTaskCount(), 0);
}

TEST_F(completable, values_need_be_neither_copyable_nor_default_constructible) {
  using box = std::unique_ptr<int>;
  const auto boxed =
      futures::supplyAsync([held = std::make_unique<int>(2)]() mutable { return std::move(held); })
          ->whenComplete([](const box& /*seen*/, const Throwable& /*error*/) {})
          ->thenCompose([](box held) { return futures::completedFuture(std::move(held)); })
          ->completeOnTimeout(nullptr, 1h);
  EXPECT_EQ(*boxed->join(), 2);

  const auto boxes = futures::supplyAsync([] { return std::vector<box>(2); });
  EXPECT_EQ(boxes->thenApply([](std::vector<box> all) { return all; })->join().size(), 2U);

  struct row {
    explicit row(int key) : id(key) {}
    const int id;
  };
  const auto id_of = [](const std::optional<row>& found, const Throwable& /*error*/) {
    return found ? found->id : -1;
  };
  EXPECT_EQ(futures::completedFuture(row(3))->handle(id_of)->join(), 3);
  EXPECT_EQ(futures::failedFuture<row>(std::runtime_error("none"))->handle(id_of)->join(), -1);
}

TEST_F(completable, any_of_futures_of_several_types_gives_an_any) {
  const auto text = make<CompletableFuture<std::string>>();
  const auto first = futures::anyOf(pending_int(), text);
  text->complete("late");
  EXPECT_EQ(std::any_cast<std::string>(first->join()), "late");
}

TEST_F(completable, a_stage_runs_on_any_tag_executor_or_queue) {
  const auto where = [] { return current_executor(); };
  fifo_executor own;
  task_queue queue(latency);
  EXPECT_EQ(futures::supplyAsync(where, io)->join(), &registry().get(io));
  EXPECT_EQ(futures::supplyAsync(where, own)->join(), &own);
  EXPECT_EQ(futures::supplyAsync(where, queue)->join(), &registry().get(latency));
  own.shutdown();
  EXPECT_THROW(futures::supplyAsync(where, own), RejectedExecutionException);
}

TEST_F(completable, a_stage_whose_executor_has_been_destroyed_fails) {
  const int_future first = pending_int();
  std::vector<int_future> stages;
  {
    fifo_executor native;
    ForkJoinPool stealing(1);
    ScheduledThreadPoolExecutor scheduled(1);
    stages = {first->thenApplyAsync(increment(), native),
              first->thenApplyAsync(increment(), stealing),
              first->thenApplyAsync(increment(), &scheduled)};
  }
  first->complete(0);
  for (const int_future& stage : stages) {
    EXPECT_TRUE(instanceOf<RejectedExecutionException>(stage->exceptionNow()));
  }
}

TEST(completable_on_pools, a_stage_keeps_a_pool_that_nobody_else_holds) {
  const int_future first = pending_int();
  CountDownLatch completer_has_returned(1);
  const int_future second =
      first->thenApplyAsync([&](int number) { return completer_has_returned.await(), number + 1; },
                            Executors::newSingleThreadExecutor());
  first->complete(1);
  completer_has_returned.countDown();
  EXPECT_EQ(second->join(), 2);
}

TEST(completable_on_pools, a_skipped_stage_does_not_wait_for_the_pool_that_it_held_last) {
  const int_future first = pending_int();
  const auto released = make<CountDownLatch>(1);
  auto pool = Executors::newSingleThreadExecutor();
  const auto waiting = pool->submit([released] { released->await(); });
  const int_future skipped = first->thenApplyAsync(std::negate(), std::exchange(pool, nullptr));
  first->cancel(false);
  released->countDown();
  waiting->get();
  EXPECT_TRUE(skipped->isCompletedExceptionally());
}

int fibonacci_by_futures(ForkJoinPool& pool, int n) {
  if (n < 2) {
    return n;
  }
  const auto part = [&](int smaller) {
    return futures::supplyAsync([&pool, smaller] { return fibonacci_by_futures(pool, smaller); },
                                pool)
        ->thenApply(std::identity());
  };
  const int_future left = part(n - 1);
  const int_future right = part(n - 2);
  return left->join() + right->join();
}

TEST(completable_on_pools, a_worker_runs_the_stages_that_it_waits_for) {
  lone_pool pool;
  EXPECT_EQ(pool.submit([&] { return fibonacci_by_futures(pool, 12); })->get(), 144);
}

TEST(completable_on_pools, a_worker_that_can_be_replaced_runs_no_other_stage) {
  ForkJoinPool pool(1);
  const int_future signal = pending_int();
  const auto ran_on_joiner = pool.submit([&] {
    const auto other =
        futures::supplyAsync([&] { return signal->complete(1), std::this_thread::get_id(); }, pool);
    signal->join();
    return other->join() == std::this_thread::get_id();
  });
  EXPECT_FALSE(ran_on_joiner->get());
}

TEST(completable_on_pools, each_stage_runs_once_while_its_inputs_and_its_cancellation_race) {
  ForkJoinPool pool(4);
  for (int round = 0; round < test::sized(1'000, 100'000); ++round) {
    const int_future left = pending_int();
    const int_future right = pending_int();
    const auto runs = std::make_shared<std::atomic<int>>(0);
    pool.execute([=] { left->complete(1); });
    pool.execute([=] { left->complete(1), right->complete(2); });
    const int_future both = left->thenCombineAsync(right, std::plus(), pool);
    const int_future either = left->applyToEither(right, [=](int /*first*/) { return ++*runs; });
    const int_future doomed =
        both->thenComposeAsync([=](int /*sum*/) { return either->copy(); }, pool);
    pool.execute([=] { doomed->cancel(false); });
    ASSERT_EQ(both->join(), 3);
    ASSERT_EQ(either->join(), 1);
    ASSERT_EQ(doomed->exceptionally([](const Throwable& /*error*/) { return 1; })->join(), 1);
    ASSERT_EQ(*runs, 1);
  }
}

TEST(completable_and_native, results_cross_in_both_directions) {
  promise<int> later;
  const int_future from_native = futures::from(later.get_future());
  future<int> and_back = from_native->thenApply(increment())->toFuture();
  later.set_value(1);
  EXPECT_EQ(and_back.get(), 2);
  EXPECT_TRUE(futures::from(make_ready_future())->toFuture().is_ready());

  const auto failing = futures::from(submit([]() -> int { throw std::range_error("far"); }));
  EXPECT_THROW_WITH(failing->thenApply(increment())->toFuture().get(), std::range_error, "far");
  future<int> orphan = pending_int()->toFuture();
  EXPECT_THROW(orphan.get(), std::future_error);
}

TEST(completable_and_native, cancellation_crosses_too) {
  promise<int> unwanted;
  const int_future cancelled = futures::from(unwanted.get_future());
  cancelled->cancel(false);
  EXPECT_TRUE(unwanted.is_cancelled());
  EXPECT_THROW(cancelled->toFuture().get(), task_cancelled);

  work_stealing_pool pool;
  const auto never_run = futures::from(submit_after(pool, 1h, [] {}));
  pool.shutdown_now();
  EXPECT_THROW(never_run->join(), CancellationException);
}

}  // namespace
}  // namespace tine::compat
