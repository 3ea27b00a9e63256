// What Java leaves to its collector. AddressSanitizer sees what the counts cannot: a dangling task.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include "compat/tasks.hpp"

namespace tine::compat {
namespace {

using lifetime = leak_checked;

template <class T>
concept can_be_newed = requires {
  new T();
};
template <class Handle>
concept can_be_joined_later = requires(Handle& kept) {
  kept->join();
};
template <class Handle>
concept has_get = requires(Handle& handle) {
  handle.get();
};

// The unsafe ways do not compile, and each control beside them does.
static_assert(!std::is_default_constructible_v<action> && std::is_default_constructible_v<census>);
static_assert(!can_be_newed<action> && can_be_newed<census>);
static_assert(!std::is_convertible_v<Ref<action>, action*> &&
              std::is_convertible_v<Ref<action>&, action*>);
static_assert(!can_be_joined_later<decltype(make<action>()->fork())> &&
              can_be_joined_later<Ref<action>>);
static_assert(!has_get<Ref<action>> && has_get<std::unique_ptr<int>>);

/// Sums [first, last) over a list of its children, which Refs would turn into cycles.
class range_sum : public CountedCompleter<int> {
 public:
  range_sum(range_sum* parent, int first, int last, range_sum* next = nullptr)
      : CountedCompleter(parent), next_(next), first_(first), last_(last) {}

  void compute() override {
    while (last_ - first_ > 1) {
      const int middle = (first_ + last_) / 2;
      addToPendingCount(1);
      forks_ = make<range_sum>(this, middle, std::exchange(last_, middle), forks_);
      forks_->fork();
    }
    if (first_ == failing_item) {
      throw std::runtime_error("bad item");
    }
    sum_ = first_;
    for (auto* done = firstComplete(); done != nullptr; done = done->nextComplete()) {
      auto* node = static_cast<range_sum*>(done);
      for (range_sum* child = node->forks_; child != nullptr; child = child->next_) {
        node->sum_ += child->sum_;
      }
    }
  }

  int getRawResult() override { return sum_; }
  [[nodiscard]] range_sum* newest_child() const { return forks_; }

  static constexpr int failing_item = 5000;

 private:
  Link<range_sum> forks_;
  Link<range_sum> next_;
  int first_;
  int last_;
  int sum_ = 0;
  census counted_;
};

TEST_F(lifetime, a_task_that_is_forked_and_dropped_runs_and_is_freed) {
  std::atomic<int> runs = 0;
  lone_pool pool;
  pool.run([&] {
    make<action>([&] { ++runs; })->fork();
    EXPECT_EQ(census::alive, 2);
  });
  pool.close();
  EXPECT_EQ(runs, 1);
}

TEST_F(lifetime, a_joined_task_goes_with_its_last_reference) {
  lone_pool().run([] {
    Ref<ForkJoinTask<int>> task = make<fibonacci>(10)->fork();
    for (int round = 0; round < 3; ++round) {
      EXPECT_EQ(task->join(), 55);
      EXPECT_EQ(census::alive, 2);
      task->reinitialize();
      task->fork();
    }
    EXPECT_TRUE(task->tryUnfork());
    task = nullptr;
    EXPECT_EQ(census::alive, 1);
  });
}

TEST_F(lifetime, a_task_that_is_cancelled_or_queued_twice_is_freed_once) {
  std::atomic<int> runs = 0;
  lone_pool pool;
  pool.run([&] {
    make<action>([&] { runs += 100; })->fork()->cancel(false);
    pool.externalSubmit(make<action>([&] { runs += 100; }))->cancel(false);
    const auto twice = make<action>([&] { ++runs; });
    twice->fork();
    twice->fork();
    pool.externalSubmit(twice);
    pool.externalSubmit(twice);
  });
  pool.close();
  EXPECT_EQ(runs, 1);
}

TEST_F(lifetime, shutdown_now_frees_what_is_queued_or_delayed) {
  lone_pool pool;
  pool.run([&] {
    make<action>()->fork();
    pool.externalSubmit(make<action>());
    pool.schedule([counted = census()] {}, 1h);
    pool.scheduleAtFixedRate([counted = census()] {}, 1h, 1h);
    pool.submitWithTimeout([counted = census()] {}, 1h, [](const auto& /*task*/) {});
    pool.shutdownNow();
    EXPECT_EQ(census::alive, 1);
  });
}

TEST_F(lifetime, cancelling_a_delayed_task_frees_it_at_once) {
  lone_pool pool;
  pool.schedule([counted = census()] {}, 1h)->cancel(false);
  EXPECT_EQ(census::alive, 0);
}

TEST_F(lifetime, a_child_keeps_a_chain_of_any_length_alive) {
  constexpr int length = 200'000;
  Ref<range_sum> leaf;
  for (int link = 0; link < length; ++link) {
    leaf = make<range_sum>(leaf, 0, 1);
  }
  leaf->tryComplete();
  EXPECT_TRUE(leaf->getRoot()->isDone());
  EXPECT_EQ(census::alive, length);
}

TEST_F(lifetime, a_linked_tree_lives_while_any_node_is_referred_to) {
  for (const int workers : {1, 2, 8}) {
    Ref<range_sum> child;
    {
      ForkJoinPool pool(workers);
      const auto root = make<range_sum>(nullptr, 0, 1000);
      EXPECT_EQ(pool.invoke(root), 499'500);
      child = root->newest_child();
    }
    EXPECT_EQ(census::alive, 1000);
    EXPECT_EQ(cast<range_sum>(child->getRoot())->join(), 499'500);
    child = nullptr;
    EXPECT_EQ(census::alive, 0);
  }
}

TEST_F(lifetime, a_linked_tree_that_fails_is_freed) {
  ForkJoinPool pool(4);
  const auto root = pool.submit(make<range_sum>(nullptr, 4500, 5500));
  pool.close();
  EXPECT_THROW_WITH(root->join(), std::runtime_error, "bad item");
}

TEST_F(lifetime, tasks_and_threads_may_outlive_their_pool) {
  Ref<ForkJoinTask<Ref<Thread>>> task;
  Ref<ScheduledFuture<Void>> periodic;
  {
    ForkJoinPool pool(1);
    task = pool.submit([] { return Thread::currentThread(); });
    periodic = pool.scheduleWithFixedDelay([] {}, 1h, 1h);
  }
  EXPECT_EQ(cast<ForkJoinWorkerThread>(task->join())->getPool(), nullptr);
  EXPECT_TRUE(periodic->cancel(true));
}

TEST_F(lifetime, a_worker_may_destroy_its_own_pool) {
  auto pool = std::make_unique<ForkJoinPool>(2);
  std::latch submitted(1);
  const auto task = pool->submit([&] {
    submitted.wait();
    pool.reset();
    EXPECT_TRUE(ForkJoinTask<>::getPool()->isShutdown());
    return make<fibonacci>(12)->invoke();
  });
  submitted.count_down();
  EXPECT_EQ(task->get(), 144);
  test::wait_until([] { return census::alive == 0; });
}

// ThreadSanitizer judges this one. The flag is relaxed, so that it orders nothing.
TEST_F(lifetime, another_thread_may_free_an_exception_that_was_handled_here) {
  Ref<action> task = make<action>([] { throw std::runtime_error("kept"); });
  std::atomic<bool> is_handled = false;
  const std::jthread last_holder([&, held = task]() mutable {
    test::wait_until([&] { return is_handled.load(std::memory_order_relaxed); });
    held = nullptr;
  });
  EXPECT_THROW_WITH(std::exchange(task, nullptr)->invoke(), std::runtime_error, "kept");
  is_handled.store(true, std::memory_order_relaxed);
}

TEST_F(lifetime, a_destructor_sees_the_outcome_and_may_refer_to_its_own_task) {
  struct reporter : action {
    explicit reporter(Throwable& into)
        : action([] { throw std::runtime_error("late"); }), seen(into) {}
    ~reporter() override { seen = Ref<reporter>(this)->getException(); }
    Throwable& seen;
  };
  Throwable seen;
  make<reporter>(seen)->quietlyInvoke();
  ASSERT_TRUE(seen);
  EXPECT_THROW_WITH(std::rethrow_exception(seen), std::runtime_error, "late");
}

TEST_F(lifetime, small_tasks_are_freed_whatever_they_are_held_as) {
  struct link : RecursiveAction {
    void compute() override { throw std::runtime_error("unobserved"); }
    Ref<link> next;
    census counted;
  };
  struct longer_link : link {
    census counted_again;
  };
  static_assert(detail::is_released_inline<link>());
  Ref<link> head;
  for (int length = 0; length < 100'000; ++length) {
    const Ref<link> added = length % 100 == 0 ? Ref<link>(make<longer_link>()) : make<link>();
    if (length % 999 == 0) {
      added->quietlyInvoke();
    }
    added->next = std::exchange(head, added);
  }
  EXPECT_EQ(census::alive, 101'000);
}

TEST_F(lifetime, a_constructor_may_make_and_drop_a_child) {
  struct early_parent : range_sum {
    early_parent() : range_sum(nullptr, 0, 1) { make<range_sum>(this, 0, 1); }
  };
  const auto parent = make<early_parent>();
  EXPECT_EQ(census::alive, 1);
}

TEST_F(lifetime, a_join_keeps_the_tag_and_every_other_reference) {
  lone_pool().run([] {
    for (const int others : {0, 1, 2}) {
      const auto task = make<fibonacci>(5);
      const std::vector<Ref<ForkJoinTask<>>> held(static_cast<std::size_t>(others), task);
      task->setForkJoinTaskTag(static_cast<std::int16_t>(others - 1));
      EXPECT_EQ(task->fork()->join(), 5);
      EXPECT_EQ(task->getForkJoinTaskTag(), others - 1);
      EXPECT_EQ(census::alive, 2);
    }
    EXPECT_EQ(census::alive, 1);
  });
}

TEST_F(lifetime, a_result_need_not_be_copyable) {
  ForkJoinPool pool(1);
  const auto task =
      pool.submit([owned = std::make_unique<int>(7)]() mutable { return std::move(owned); });
  EXPECT_EQ(*task->get(), 7);
}

TEST_F(lifetime, misuse_throws) {
  const Ref<action> null;
  ForkJoinPool pool(1);
  EXPECT_THROW_WITH(null->fork(), NullPointerException, "the reference is null");
  EXPECT_THROW_WITH(pool.execute(null), NullPointerException, "the task is null");
  EXPECT_THROW_WITH(cast<fibonacci>(make<action>()), ClassCastException, "not of the type");
  EXPECT_THROW_WITH(make<ForkJoinWorkerThread>(pool)->run(), IllegalStateException,
                    "only its pool");
}

}  // namespace
}  // namespace tine::compat
