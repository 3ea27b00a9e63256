#include <string>
#include <system_error>

#include "services/coroutines.hpp"

namespace tine::test {
namespace {

TEST(scope, joins_children_of_every_kind_and_their_children) {
  scope all;
  promise<int> last;
  std::atomic<int> sum{0};
  future<int> coroutine = all.spawn(io, giving(1));
  future<int> function = all.spawn([](int value) { return value; }, 2);
  future<std::string> lambda = all.spawn(io, [kept = std::string(100, 'x')]() -> task<std::string> {
    co_await sleep_for(0s);
    co_return kept;
  });
  all.spawn([&] { all.spawn([&]() -> task<> { sum += co_await last.get_future(); }); }).get();
  future<void> joined = all.join();
  EXPECT_FALSE(joined.is_ready());
  last.set_value(4);
  joined.get();
  EXPECT_TRUE(coroutine.is_ready() && function.is_ready() && lambda.is_ready());
  EXPECT_EQ(coroutine.get() + function.get() + sum, 7);
  EXPECT_EQ(lambda.get(), std::string(100, 'x'));
  EXPECT_EQ(all.size(), 0U);
  EXPECT_EQ(all.spawn(giving(5)).get(), 5);
}

TEST(scope, a_child_that_returns_a_future_lasts_until_that_ends) {
  scope all;
  promise<int> source;
  future<int> child = all.spawn([&] { return source.get_future(); });
  registry().get(compute).wait_idle();
  EXPECT_EQ(all.size(), 1U);
  source.set_value(3);
  EXPECT_EQ(child.get(), 3);

  all.spawn([] { return failed("inside"); });
  EXPECT_THROW_WITH(all.join().get(), std::runtime_error, "inside");

  future<void> asleep = all.spawn([] { return sleep_for(an_age); });
  registry().get(compute).wait_idle();
  all.cancel();
  EXPECT_THROW(asleep.get(), task_cancelled);
}

TEST(scope, join_throws_a_failure_that_nobody_took) {
  const lost_exceptions lost;
  scope all;
  all.spawn(failing("dropped"));
  EXPECT_THROW_WITH(all.join().get(), std::runtime_error, "dropped");
  EXPECT_NO_THROW(all.join().get());

  future<int> held = all.spawn(failing("held"));
  held.wait();
  EXPECT_THROW_WITH(all.join().get(), std::runtime_error, "held");
  held = {};
  EXPECT_NO_THROW(all.join().get());

  EXPECT_THROW(all.spawn(failing("taken")).get(), std::runtime_error);
  EXPECT_NO_THROW(all.join().get());
  EXPECT_EQ(lost.messages(), strings{});
}

TEST(scope, keeps_one_dropped_failure_and_reports_the_rest) {
  const lost_exceptions lost;
  fifo_executor in_order(with_exactly(1));
  {
    scope all;
    all.spawn(in_order, failing("first")).wait();
    all.spawn(in_order, failing("second")).wait();
    EXPECT_EQ(lost.messages(), strings{"second"});
  }
  EXPECT_EQ(lost.messages(), (strings{"second", "first"}));
}

TEST(scope, a_cancelled_join_ends_only_the_wait) {
  scope all;
  promise<int> source;
  all.spawn(awaiting(source.get_future()));
  EXPECT_THROW(with_timeout(0s, all.join()).get(), timed_out);
  source.set_exception(std::make_exception_ptr(std::runtime_error("later")));
  EXPECT_THROW_WITH(all.join().get(), std::runtime_error, "later");
}

TEST(scope, a_cancelled_join_or_cancel_stops_the_children_and_waits_for_them) {
  scope all;
  slow_to_unwind slow;
  all.spawn(slow.run());
  slow.started.wait();
  future<void> joined = with_timeout(0s, all.join_or_cancel());
  slow.expect_to_hold_up(joined);
  EXPECT_THROW(joined.get(), timed_out);
  EXPECT_TRUE(all.is_cancelled());
}

TEST(scope, join_or_cancel_is_join_until_it_is_cancelled) {
  scope all;
  EXPECT_NO_THROW(all.join_or_cancel().get());
  promise<int> source;
  all.spawn(awaiting(source.get_future()));
  future<void> joined = all.join_or_cancel();
  source.set_exception(std::make_exception_ptr(std::runtime_error("later")));
  joined.wait();
  joined.cancel();
  EXPECT_THROW_WITH(joined.get(), std::runtime_error, "later");
  EXPECT_FALSE(all.is_cancelled());
}

TEST(scope, cancel_reaches_present_and_later_children_and_is_no_failure) {
  const lost_exceptions lost;
  scope all;
  slow_to_unwind slow;
  all.spawn(slow.run());
  slow.started.wait();
  all.cancel();
  EXPECT_TRUE(all.is_cancelled());
  EXPECT_THROW(all.spawn([] { ADD_FAILURE(); }).get(), task_cancelled);
  future<void> joined = all.join();
  slow.expect_to_hold_up(joined);
  EXPECT_NO_THROW(joined.get());
  EXPECT_EQ(lost.messages(), strings{});
}

TEST(scope, its_destructor_cancels_and_waits) {
  slow_to_unwind slow;
  auto all = std::make_unique<scope>();
  future<int> child = all->spawn(slow.run());
  slow.started.wait();
  future<void> destroyed = submit([&] { all.reset(); });
  slow.expect_to_hold_up(destroyed);
  EXPECT_THROW(child.get(), task_cancelled);
}

TEST(scope, a_refused_spawn_throws_and_leaves_no_child) {
  fifo_executor closed;
  closed.shutdown();
  scope all;
  EXPECT_THROW(all.spawn(closed, giving(1)), rejected_execution);
  EXPECT_THROW(all.spawn(closed, nothing), rejected_execution);
  EXPECT_NO_THROW(all.join().get());
}

TEST(scope, a_child_may_destroy_it_but_not_join_it) {
  fifo_executor home(with_exactly(2));
  auto all = std::make_unique<scope>();
  slow_to_unwind sibling;
  all->spawn(home, sibling.run());
  sibling.started.wait();
  promise<void> spawned;
  future<void> child = all->spawn(home, [&]() -> task<> {
    co_await spawned.get_future();
    EXPECT_THROW(static_cast<void>(all->join()), std::system_error);
    all.reset();
  });
  spawned.set_value();
  sibling.expect_to_hold_up(child);
}

TEST(scope, knows_a_child_that_starts_before_its_spawn_returns) {
  executor_options options = with_exactly(1);
  options.queue_capacity = 1;
  options.when_full = when_full::run_in_caller;
  fifo_executor full(options);
  const occupation busy(full, 1);
  post(full, nothing);
  scope all;
  EXPECT_THROW(all.spawn(full, [&] { all.join().get(); }).get(), std::system_error);
  EXPECT_THROW(all.spawn(full, [&]() -> task<> { co_await all.join(); }).get(), std::system_error);
}

TEST(scope, a_dropped_result_may_own_it) {
  fifo_executor home(with_exactly(1));
  auto all = std::make_shared<scope>();
  const std::weak_ptr<scope> watched = all;
  occupation busy(home, 1);
  all->spawn(home, [all] { return all; });
  all.reset();
  busy.release();
  home.wait_idle();
  EXPECT_TRUE(watched.expired());
}

}  // namespace
}  // namespace tine::test
