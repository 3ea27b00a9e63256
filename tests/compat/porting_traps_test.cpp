// Java that compiles as C++, or nearly does, and must not then mean something else.

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <stdexcept>
#include <string>
#include <system_error>
#include <thread>
#include <unordered_set>
#include <vector>

#include <sys/wait.h>
#include <unistd.h>

#include "compat/tasks.hpp"
#include "support/process.hpp"

namespace tine::compat {
namespace {

using traps = leak_checked;

struct tally : Object {
  void run() { ++runs; }
  int runs = 0;
};

struct ticket_machine : Object {
  int call() { return ++issued; }
  int issued = 0;
};

TEST_F(traps, a_ref_shares_its_runnable_or_callable) {
  const auto runnable = make<tally>();
  const auto callable = make<ticket_machine>();
  for (const Ref<ScheduledExecutorService>& pool : std::vector<Ref<ScheduledExecutorService>>{
           Executors::newScheduledThreadPool(1), make<ForkJoinPool>(1)}) {
    pool->submit(runnable)->get();
    pool->schedule(runnable, 0s)->get();
    CompletableFuture<>::runAsync(runnable, pool)->join();
    pool->invokeAll(std::vector<Callable<int>>{callable});
    pool->invokeAny(std::vector{callable});
    EXPECT_THROW(pool->execute(Ref<tally>()), NullPointerException);
  }
  const auto thread = make<Thread>(runnable);
  thread->start();
  thread->join();
  EXPECT_EQ(runnable->runs, 7);
  EXPECT_EQ(callable->issued, 4);
}

struct service {
  Ref<Future<>> future;
  census counted;
};

TEST_F(traps, a_task_drops_its_callable_however_it_ends) {
  using started = Ref<Future<>>;
  const Runnable failing = [] { throw std::runtime_error("failed"); };
  for (const Ref<ScheduledExecutorService>& pool : std::vector<Ref<ScheduledExecutorService>>{
           Executors::newScheduledThreadPool(1), make<ForkJoinPool>(1)}) {
    const auto cancelled = [](const started& task) { return task->cancel(false), task; };
    const std::vector<std::function<started(const Runnable&)>> ways{
        [&](const Runnable& work) { return pool->submit(work); },
        [&](const Runnable& work) { return pool->submit(work, 1); },
        [&](const Runnable& work) { return pool->submit([=] { work(), failing(); }); },
        [&](const Runnable& work) { return pool->invokeAll(std::vector{work})[0]; },
        [&](const Runnable& work) { return pool->schedule(work, 1ns); },
        [&](const Runnable& work) { return cancelled(pool->schedule(work, 1h)); },
        [&](const Runnable& work) { return pool->scheduleAtFixedRate(work, 0s, 1us); },
        [&](const Runnable& work) {
          return pool->scheduleWithFixedDelay([=] { work(), failing(); }, 0s, 1h);
        },
        [&](const Runnable& work) { return cancelled(make<FutureTask<Void>>(work)); },
        [&](const Runnable& work) { return ExecutorCompletionService<Void>(pool).submit(work); },
        [&](const Runnable& work) { return CompletableFuture<>::runAsync(work, pool); }};
    for (const auto& start : ways) {
      const auto owner = std::make_shared<service>();
      owner->future = start([owner] {});
    }
    pool->close();
    EXPECT_EQ(census::alive, 0);
  }
}

TEST_F(traps, a_task_can_be_run_again_unless_it_has_dropped_its_callable) {
  ForkJoinPool pool(1);
  const auto runs = std::make_shared<int>(0);
  for (const Ref<ForkJoinTask<int>>& task : std::vector<Ref<ForkJoinTask<int>>>{
           pool.submit(ForkJoinTask<>::adapt([runs] { return ++*runs; })),
           pool.submit([&] { return ++*runs; })}) {
    pool.wait_idle();
    const int before = *runs;
    task->reinitialize();
    EXPECT_EQ(task->invoke(), before + 1);
  }
  const auto spent = pool.submit([runs] {});
  spent->join();
  EXPECT_THROW_WITH(spent->reinitialize(), IllegalStateException, "adapt");
}

struct custom_error : RuntimeException {
  custom_error() : RuntimeException("custom", std::logic_error("root")) {}
  custom_error(const custom_error& other) : RuntimeException(other) {}
};

/// The cause of a `Wrapper` made from `thrown`, once that has been caught as a `Caught`.
template <class Wrapper, class Caught, class Thrown>
Throwable cause_after_wrapping(const Thrown& thrown) {
  try {
    std::rethrow_exception(std::make_exception_ptr(thrown));
  } catch (const Caught& caught) {
    return Wrapper(caught).getCause();
  }
}

TEST(traps_of_exceptions, a_caught_exception_becomes_the_cause_with_its_whole_type) {
  const CancellationException thrown("why");
  for (const Throwable& cause :
       {cause_after_wrapping<RuntimeException, CancellationException>(thrown),
        cause_after_wrapping<RuntimeException, Exception>(thrown),
        cause_after_wrapping<RuntimeException, std::exception>(thrown),
        cause_after_wrapping<CompletionException, RuntimeException>(thrown),
        RuntimeException(thrown).getCause(), RuntimeException("while", thrown).getCause()}) {
    EXPECT_TRUE(instanceOf<CancellationException>(cause));
    EXPECT_EQ(getMessage(cause), "why");
  }
  EXPECT_TRUE(instanceOf<custom_error>(
      cause_after_wrapping<RuntimeException, custom_error>(custom_error())));
  EXPECT_TRUE(instanceOf<std::range_error>(RuntimeException(std::range_error("far")).getCause()));
}

TEST(traps_of_exceptions, a_copy_is_still_a_copy) {
  const custom_error original;
  EXPECT_EQ(custom_error(original).getCause(), original.getCause());
  EXPECT_EQ((cause_after_wrapping<RuntimeException, RuntimeException>(RuntimeException("same"))),
            nullptr);
}

TEST_F(traps, a_ref_is_a_key_by_its_identity) {
  const auto one = make<action>();
  const auto other = make<action>();
  EXPECT_EQ((std::set<Ref<Future<>>>{one, other, one}).size(), 2U);
  EXPECT_EQ((std::unordered_set<Ref<Future<>>>{one, other, one}).size(), 2U);
  EXPECT_EQ(std::hash<Ref<action>>()(one), std::hash<Ref<Future<>>>()(one));
  EXPECT_NE(one < other, other < one);
}

TEST_F(traps, an_atomic_reference_loses_no_update) {
  struct version : Object {
    explicit version(int count) : number(count) {}
    int number;
    census counted;
  };
  AtomicReference<version> newest(make<version>(0));
  parallel_for(0, 10'000, [&](int /*index*/) {
    newest.updateAndGet([](const Ref<version>& old) { return make<version>(old->number + 1); });
  });
  EXPECT_EQ(newest.get()->number, 10'000);
  EXPECT_FALSE(newest.compareAndSet(make<version>(10'000), nullptr));
}

TEST_F(traps, siblings_that_refer_to_each_other_weakly_are_freed) {
  struct twin : action {
    WeakReference<twin> sibling;
  };
  auto left = make<twin>();
  const auto right = make<twin>();
  left->sibling = right;
  right->sibling = left;
  ForkJoinPool(1).invoke(make<action>([&] { ForkJoinTask<>::invokeAll(left, right); }));
  EXPECT_EQ(right->sibling.get(), left);
  left = nullptr;
  EXPECT_EQ(right->sibling.get(), nullptr);
}

TEST_F(traps, a_weak_reference_never_revives_an_object_that_is_going) {
  ForkJoinPool pool(2);
  for (int round = 0; round < test::sized(2'000, 200'000); ++round) {
    auto task = make<action>();
    const WeakReference<action> weak = task;
    pool.execute(std::exchange(task, nullptr));
    test::spin_until([&] { return weak.get() == nullptr; });
    ASSERT_EQ(weak.get(), nullptr);
  }
}

template <class T>
struct forks_unqualified : RecursiveTask<T> {
  T compute() override { return {}; }
  void start() { static_cast<void>(fork()); }
};

TEST(traps_of_fork, a_join_after_posix_fork_in_its_place_says_so) {
  const auto start_and_join = [] {
    const auto task = make<forks_unqualified<int>>();
    task->start();
    EXPECT_THROW_WITH(task->join(), IllegalStateException, "this->fork()");
    int status = 0;
    EXPECT_GT(::wait(&status), 0);
    EXPECT_TRUE(WIFEXITED(status));
  };
  test::in_fresh_process({}, start_and_join);
  test::in_fresh_process(
      {}, [&] { ForkJoinPool(1).invoke(make<action>(start_and_join)); }, "POSIX fork");
}

TEST(traps_of_fork, a_program_that_means_posix_fork_goes_on_as_before) {
  test::in_fresh_process({}, [] {
    const auto start_process = [] {
      if (::fork() == 0) {
        std::_Exit(0);
      }
    };
    start_process();
    ForkJoinPool pool(1);
    const auto by_hand = make<fibonacci>(1);
    const auto until_blocked = [&] {
      return test::wait_for_count(pool, &executor_stats::blocked_threads, 1), 1;
    };
    const std::jthread completer([&] { by_hand->complete(until_blocked()); });
    EXPECT_EQ(pool.invokeAny(std::vector{[&] { return start_process(), by_hand->join(); }}), 1);
  });
}

class timed_fibonacci : public RecursiveTask<int> {
 public:
  explicit timed_fibonacci(int n) : n_(n) {}

  int compute() override {
    if (n_ < 2) {
      return n_;
    }
    const auto first = make<timed_fibonacci>(n_ - 1);
    first->fork();
    const int second = make<timed_fibonacci>(n_ - 2)->compute();
    return second + (n_ % 2 == 0 || first->quietlyJoinUninterruptibly(1h) ? first->get(1h) : -1);
  }

 private:
  int n_;
};

TEST(traps_of_waits, a_timed_wait_runs_its_task_if_the_worker_cannot_be_replaced) {
  const auto factory = ForkJoinPool::defaultForkJoinWorkerThreadFactory;
  const auto always = [](ForkJoinPool& /*pool*/) { return true; };
  for (const Ref<ForkJoinPool>& pool : std::vector<Ref<ForkJoinPool>>{
           make<lone_pool>(), make<ForkJoinPool>(2, factory, nullptr, false, 0, 2, 1, always, 60s),
           make<ForkJoinPool>(2, factory, nullptr, false, 0, 5, 1, always, 60s),
           make<ForkJoinPool>(1, factory, nullptr, false, 0, 100, 0, nullptr, 60s)}) {
    EXPECT_EQ(pool->invoke(make<timed_fibonacci>(12)), 144);
  }
  lone_pool pool;
  pool.run([&] {
    const std::vector<Callable<int>> one{[] { return 1; }};
    EXPECT_EQ(pool.invokeAll(one, 1h)[0]->get(), 1);
    EXPECT_EQ(pool.invokeAny(one, 1h), 1);
    EXPECT_EQ(CompletableFuture<>::supplyAsync(one[0], pool)->get(1h), 1);
  });
}

TEST(traps_of_waits, the_common_pool_refuses_to_wait_for_itself) {
  ForkJoinPool& common = ForkJoinPool::commonPool();
  EXPECT_THROW(submit([&] { common.wait_idle(); }).get(), std::system_error);
  EXPECT_THROW(submit([&] { common.await_termination(1h); }).get(), std::system_error);
}

}  // namespace
}  // namespace tine::compat
