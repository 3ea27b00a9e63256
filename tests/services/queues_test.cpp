// task_queue and keyed_queue.

#include <algorithm>
#include <array>
#include <cfenv>
#include <string>
#include <vector>

#include "executors/contract.hpp"
#include "services/coroutines.hpp"

namespace tine::test {
namespace {

/// Takes one of a queue's places, with no thread, until it is released or destroyed.
class place_holder {
 public:
  explicit place_holder(const task_queue& queue) : ended_(spawn(queue, hold())) { started_.wait(); }
  place_holder(const place_holder&) = delete;
  place_holder& operator=(const place_holder&) = delete;
  ~place_holder() {
    release();
    ended_.wait();
  }

  void release() { released_.set_value(); }

 private:
  task<> hold() {
    future<void> released = released_.get_future();
    started_.count_down();
    try {
      co_await released;
    } catch (const rejected_execution&) {
      co_return;  // The test has shut its executor down.
    }
  }

  std::latch started_{1};
  promise<void> released_;
  future<void> ended_;
};

class QueueOn : public contract {};
INSTANTIATE_TEST_SUITE_P(each, QueueOn, every_executor(), name_of);

TEST_P(QueueOn, runs_its_tasks_in_order_under_a_limit_of_one) {
  const auto target = make();
  std::vector<int> order;
  {
    const task_queue queue(*target, limited_to(1));
    for (const int index : first_integers(2'000)) {
      post(queue, [&order, index] { order.push_back(index); });
    }
  }
  target->wait_idle();
  EXPECT_EQ(order, first_integers(2'000));
}

TEST_P(QueueOn, counts_a_coroutine_until_it_ends) {
  const auto target = make();
  const task_queue queue(*target, limited_to(3));
  peak_counter inside;
  std::latch three_inside{3};
  promise<void> opened;
  const shared_future<void> gate = opened.get_future().share();
  const auto visit = [&](int index) -> task<> {
    inside.enter();
    if (index < 3) {
      three_inside.count_down();
    }
    co_await gate;
    co_await resume_on(io);
    co_await sleep_for(0s);
    inside.leave();
  };
  scope visits;
  for (const int index : first_integers(100)) {
    visits.spawn(queue, visit(index));
  }
  three_inside.wait();
  EXPECT_EQ(queue.running(), 3U);
  EXPECT_EQ(queue.waiting(), 97U);
  opened.set_value();
  visits.join().get();
  EXPECT_EQ(inside.peak(), 3);
}

TEST_P(QueueOn, keeps_order_for_a_key_and_forgets_idle_keys) {
  const auto target = make();
  const keyed_queue<std::size_t> accounts(*target);
  std::array<std::vector<int>, 7> histories;
  for (const int index : first_integers(300)) {
    for (std::size_t key = 0; key < histories.size(); ++key) {
      post(accounts[key], [&histories, key, index] { histories[key].push_back(index); });
    }
  }
  target->wait_idle();
  for (const std::vector<int>& history : histories) {
    EXPECT_EQ(history, first_integers(300));
  }
  EXPECT_EQ(accounts.size(), 0U);
}

TEST(task_queue, defaults_to_its_targets_parallelism) {
  work_stealing_pool pool(with_threads(2));
  const task_queue outer(pool);
  const task_queue inner(outer, {});
  place_holder first(inner);
  const place_holder second(inner);
  future<void> third = submit(inner, nothing);
  pool.wait_idle();
  EXPECT_FALSE(third.is_ready());
  first.release();
  third.get();
}

TEST(task_queue, holds_every_kind_of_work_to_its_limit) {
  work_stealing_pool pool(with_threads(2));
  const task_queue queue(pool, limited_to(1));
  place_holder holder(queue);
  std::atomic<int> ran{0};
  const auto count = [&] {
    EXPECT_EQ(current_executor(), &pool);
    ++ran;
  };
  const auto move_in = [&]() -> task<> {
    co_await resume_on(queue);
    count();
  };
  std::latch timers_ran{2};
  std::atomic<bool> has_repeated{false};
  post(queue, count);
  post_after(queue, 0s, [&] { timers_ran.count_down(); });
  const timer periodic = post_every(queue, 1ms, [&] {
    if (!has_repeated.exchange(true)) {
      timers_ran.count_down();
    }
  });
  std::future<void> call = async(queue, count);
  future<void> all = when_all(
      submit(queue, count), submit_after(queue, 0s, count), make_ready_future().then(queue, count),
      submit_with_deadline(queue, std::chrono::steady_clock::now() + an_age, count),
      spawn(io, move_in()), submit(pool, [&] { submit(queue, count).get(); }));
  wait_until([&] { return queue.waiting() == 10; });
  EXPECT_EQ(ran, 0);
  holder.release();
  all.get();
  call.get();
  timers_ran.wait();
  periodic.cancel();
  pool.wait_idle();
  EXPECT_EQ(ran, 8);
}

TEST(task_queue, resume_on_keeps_its_place_until_the_next_one) {
  work_stealing_pool pool(with_threads(2));
  const task_queue queue(pool, limited_to(1));
  const auto visit = [&]() -> task<std::vector<std::size_t>> {
    std::vector<std::size_t> running;
    co_await resume_on(queue);
    co_await sleep_for(0s);
    running.push_back(queue.running());
    co_await resume_on(queue);
    running.push_back(queue.running());
    co_await resume_on(pool);
    running.push_back(queue.running());
    co_return running;
  };
  EXPECT_EQ(spawn(pool, visit()).get(), (std::vector<std::size_t>{1, 1, 0}));
  EXPECT_EQ(spawn(queue, visit()).get(), (std::vector<std::size_t>{1, 1, 1}));
}

TEST(task_queue, a_place_belongs_to_the_coroutine_that_entered_and_not_to_its_caller) {
  work_stealing_pool pool(with_threads(2));
  const task_queue queue(pool, limited_to(1));
  const auto enter = [&]() -> task<> { co_await resume_on(queue); };
  const auto go_elsewhere = []() -> task<> { co_await resume_on(io); };
  const auto visit = [&]() -> task<std::vector<std::size_t>> {
    std::vector<std::size_t> running;
    co_await enter();
    running.push_back(queue.running());
    co_await resume_on(queue);
    co_await go_elsewhere();
    running.push_back(queue.running());
    co_await enter();
    running.push_back(queue.running());
    co_return running;
  };
  EXPECT_EQ(spawn(pool, visit()).get(), (std::vector<std::size_t>{0, 1, 1}));
}

/// The order in which one thread starts the tasks that `fill` queues while it is busy.
template <class Fill>
std::string order_of_starts(Fill fill) {
  work_stealing_pool pool(with_exactly(1));
  std::string order;
  occupation busy(pool, 1);
  fill(pool, [&](const task_queue& queue, char name, int count) {
    for (int posted = 0; posted < count; ++posted) {
      post(queue, [&order, name] { order += name; });
    }
  });
  busy.release();
  pool.wait_idle();
  return order;
}

TEST(task_queue, a_quiet_queue_overtakes_a_flooded_one) {
  const std::string order = order_of_starts([](executor& pool, auto post_many) {
    post_many(task_queue(pool, limited_to(1'000)), 'f', 1'000);
    post_many(task_queue(pool), 'q', 1);
  });
  EXPECT_LE(order.find('q'), 1U);
}

TEST(task_queue, queues_share_their_target_by_weight) {
  const std::string order = order_of_starts([](executor& pool, auto post_many) {
    const task_queue parent(pool);
    post_many(task_queue(pool, {.weight = 3}), 'a', 400);
    post_many(task_queue(parent, {.weight = 4}), 'b', 400);
    post_many(parent, 'c', 400);
  });
  const auto share_of = [&](char name) {
    return std::count(order.begin(), order.begin() + 400, name);
  };
  EXPECT_NEAR(static_cast<double>(share_of('a')), 300, 1);
  EXPECT_NEAR(static_cast<double>(share_of('b')), 80, 1);
  EXPECT_NEAR(static_cast<double>(share_of('c')), 20, 1);
}

TEST(task_queue, a_flooded_queue_lets_the_executors_own_tasks_through) {
  work_stealing_pool pool(with_exactly(1));
  const task_queue flooded(pool);
  int ran = 0;
  occupation busy(pool, 1);
  for (int posted = 0; posted < 1'000; ++posted) {
    post(flooded, [&] { ++ran; });
  }
  future<int> ran_before = submit(pool, [&] { return ran; });
  busy.release();
  EXPECT_EQ(ran_before.get(), 1);
  pool.wait_idle();
}

TEST(task_queue, refuses_past_its_capacity_or_its_parents) {
  fifo_executor target;
  const task_queue parent(target, {.limit = 1, .capacity = 3});
  const task_queue child(parent, {.capacity = 2});
  const place_holder holder(child);
  post(child, nothing);
  post(child, nothing);
  EXPECT_THROW_WITH(post(child, nothing), rejected_execution, "full (capacity is 2)");
  EXPECT_THROW(spawn(child, giving(1)), rejected_execution);
  post(parent, nothing);
  EXPECT_THROW_WITH(submit(task_queue(parent, {}), nothing), rejected_execution, "capacity is 3");
  make_ready_future().then(child, nothing);
  EXPECT_EQ(parent.waiting(), 4U);
}

TEST(task_queue, a_cancelled_or_expired_task_leaves_at_once) {
  fifo_executor target;
  const task_queue queue(target, {.limit = 1, .capacity = 1});
  const place_holder holder(queue);
  const auto capture = std::make_shared<int>();
  const auto never = [capture] { ADD_FAILURE(); };
  const auto move_in = [&]() -> task<> { co_await resume_on(queue); };

  future<void> submitted = submit(queue, never);
  EXPECT_TRUE(submitted.cancel());
  future<int> spawned = spawn(queue, giving(1));
  EXPECT_TRUE(spawned.cancel());
  EXPECT_THROW(spawned.get(), task_cancelled);
  EXPECT_THROW(submit_with_deadline(queue, std::chrono::steady_clock::now(), never).get(),
               deadline_exceeded);
  EXPECT_THROW(with_timeout(1ms, move_in()).get(), timed_out);
  EXPECT_EQ(queue.waiting(), 0U);
  EXPECT_EQ(capture.use_count(), 2);
}

TEST(task_queue, names_a_bad_option) {
  EXPECT_THROW_WITH(task_queue(io, {.limit = 0}), std::invalid_argument, "limit of a queue is 0");
  EXPECT_THROW_WITH(task_queue(io, {.weight = -1}), std::invalid_argument,
                    "weight of a queue is -1");
  EXPECT_THROW_WITH(task_queue(io, {.weight = 1'000'001}), std::invalid_argument,
                    "from 1 to 1000000");
  EXPECT_THROW_WITH(keyed_queue<int>(io, {.capacity = -5}), std::invalid_argument,
                    "capacity of a queue is -5");
  task_queue moved(io);
  const task_queue kept = std::move(moved);
  EXPECT_THROW_WITH(post(moved, nothing), std::logic_error, "moved from");
}

TEST(task_queue, shutdown_lets_its_backlog_run_and_refuses_more) {
  fifo_executor target(with_exactly(1));
  const task_queue queue(target);
  occupation busy(target, 1);
  future<void> accepted = when_all(submit(queue, nothing), submit(queue, nothing));
  target.shutdown();
  EXPECT_THROW(post(queue, nothing), rejected_execution);
  busy.release();
  EXPECT_NO_THROW(accepted.get());
}

TEST(task_queue, shutdown_now_cancels_its_backlog_at_once) {
  fifo_executor target(with_exactly(1));
  const task_queue queue(target, limited_to(1));
  const place_holder holder(queue);
  future<void> submitted = submit(queue, nothing);
  future<int> spawned = spawn(queue, giving(1));
  const occupation busy(target, 1);
  post(task_queue(target), nothing);
  EXPECT_EQ(target.shutdown_now(), 3U);
  EXPECT_THROW(submitted.get(), task_cancelled);
  EXPECT_THROW(spawned.get(), task_cancelled);
}

TEST(task_queue, a_backlog_that_outlives_the_executor_fails_aloud) {
  const lost_exceptions lost;
  auto target = std::make_unique<fifo_executor>();
  const task_queue queue(*target, limited_to(1));
  place_holder holder(queue);
  future<void> submitted = submit(queue, nothing);
  post(queue, nothing);
  target.reset();
  EXPECT_THROW(post(queue, nothing), rejected_execution);
  holder.release();
  EXPECT_THROW(submitted.get(), rejected_execution);
  EXPECT_EQ(lost.messages().size(), 1U);
}

TEST(task_queue, a_task_keeps_its_makers_rounding_mode) {
  work_stealing_pool pool(with_exactly(1));
  const task_queue queue(pool);
  occupation busy(pool, 1);
  future<int> before = submit(queue, std::fegetround);
  std::fesetround(FE_UPWARD);
  future<int> upward = submit(queue, std::fegetround);
  std::fesetround(FE_TONEAREST);
  future<int> after = submit(queue, std::fegetround);
  busy.release();
  EXPECT_EQ((std::array{before.get(), upward.get(), after.get()}),
            (std::array{FE_TONEAREST, FE_UPWARD, FE_TONEAREST}));
}

TEST(keyed_queue, runs_keys_side_by_side_under_a_common_limit) {
  fifo_executor target(with_exactly(1));
  const keyed_queue<std::string> accounts(target, limited_to(2));
  place_holder first(accounts["a"]);
  const place_holder second(accounts["b"]);
  future<void> same_key = submit(accounts["b"], nothing);
  future<void> third_key = submit(accounts["c"], nothing);
  target.wait_idle();
  EXPECT_EQ(accounts.waiting(), 2U);
  EXPECT_EQ(accounts.size(), 3U);
  first.release();
  third_key.get();
  EXPECT_FALSE(same_key.is_ready());
}

TEST(keyed_queue, a_copy_of_it_or_of_a_key_is_the_same_queue) {
  fifo_executor target(with_exactly(1));
  const keyed_queue<int> keys(target);
  std::string order;
  occupation busy(target, 1);
  for (const char name : {'a', 'b', 'c'}) {
    post(keys[1], [&order, name] { order += name; });
  }
  const task_queue key = keys[1];
  [&order, key] { post(key, [&order] { order += 'd'; }); }();
  [&order, keys] { post(keys[1], [&order] { order += 'e'; }); }();
  busy.release();
  target.wait_idle();
  EXPECT_EQ(order, "abcde");
}

TEST(keyed_queue, its_tasks_outlast_it) {
  fifo_executor target(with_exactly(1));
  occupation busy(target, 1);
  future<int> result = spawn(keyed_queue<std::string>(target)["a"], giving(1));
  busy.release();
  EXPECT_EQ(result.get(), 1);
}

}  // namespace
}  // namespace tine::test
