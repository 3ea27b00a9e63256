// Waits that only the waiting thread could end.

#include "support/self_waits.hpp"

#include <chrono>
#include <future>
#include <latch>
#include <memory>
#include <system_error>
#include <utility>

#include "executors/contract.hpp"
#include "support/toolchain.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

/// Lets work get hold of its own future.
template <class Future>
class own_future {
 public:
  Future& keep(Future made) {
    future_ = std::move(made);
    is_kept_.count_down();
    return future_;
  }

  Future& get() {
    is_kept_.wait();
    return future_;
  }

 private:
  Future future_;
  std::latch is_kept_{1};
};

void expect_every_wait_refused(future<void>& own) {
  EXPECT_TRUE(is_refused([&] { own.wait(); }));
  EXPECT_TRUE(is_refused([&] { own.get(); }));
  EXPECT_TRUE(is_refused([&] { own.wait_for(1h); }));
  EXPECT_TRUE(is_refused([&] { own.wait_until(std::chrono::system_clock::now() + 1h); }));
  EXPECT_EQ(own.wait_for(0s), std::future_status::timeout);
}

TEST_P(contract, self_wait_of_a_task_throws) {
  const auto target = make();
  own_future<future<void>> at_once;
  at_once.keep(submit(*target, [&] { expect_every_wait_refused(at_once.get()); })).wait();
  own_future<future<void>> delayed;
  delayed.keep(submit_after(*target, 0s, [&] { expect_every_wait_refused(delayed.get()); })).wait();
}

TEST_P(contract, self_wait_of_a_continuation_throws) {
  const auto target = make();
  own_future<future<void>> plain;
  plain.keep(when_all().then(*target, [&] { expect_every_wait_refused(plain.get()); })).wait();
  own_future<future<void>> unwrapped;
  const auto step = [&] {
    expect_every_wait_refused(unwrapped.get());
    return submit(*target, nothing);
  };
  unwrapped.keep(when_all().then(*target, step)).wait();
}

TEST(self_wait, throws_in_a_task_that_its_waiter_runs) {
  work_stealing_pool pool(with_exactly(1));
  own_future<future<void>> outer;
  const auto inner = [&] { expect_every_wait_refused(outer.get()); };
  outer.keep(submit(pool, [&] { submit(pool, inner).get(); })).wait();
}

TEST(self_wait, throws_in_the_destructor_of_a_capture_that_never_runs) {
  fifo_executor lane(with_exactly(1));
  const occupation busy(lane, 1);
  future<void> own;
  int refusals = 0;
  const auto wait = [&] { refusals += is_refused([&] { own.wait(); }) ? 1 : 0; };
  own = submit(lane, [capture = on_destruction(wait)] {});
  own.cancel();
  own = when_all().then(lane, [capture = on_destruction(wait)] {});
  own.cancel();
  promise<void> source;
  own = source.get_future().then(lane, [capture = on_destruction(wait)] {});
  source = promise<void>();
  EXPECT_EQ(refusals, 3);
}

task<> wait_for_itself(executor& target, own_future<future<void>>& own) {
  expect_every_wait_refused(own.get());
  co_await resume_on(target);
  expect_every_wait_refused(own.get());
  co_await submit_after(target, 0s, nothing);
  expect_every_wait_refused(own.get());
}

task<> await_task(task<> awaited) { co_await awaited; }
task<> await_future(own_future<future<void>>& awaited) { co_await awaited.get(); }

TEST_P(contract, self_wait_of_a_coroutine_throws) {
  const auto target = make();
  own_future<future<void>> own;
  own.keep(spawn(*target, await_task(wait_for_itself(*target, own)))).wait();
  own.get().get();
}

task<> await_itself(own_future<future<void>>& own, promise<bool> was_refused) {
  try {
    co_await own.get();
  } catch (const std::system_error& error) {
    was_refused.set_value(error.code() == std::errc::resource_deadlock_would_occur);
  }
}

TEST_P(contract, self_wait_by_co_await_throws) {
  const auto target = make();
  own_future<future<void>> own;
  promise<bool> was_refused;
  future<bool> answer = was_refused.get_future();
  own.keep(spawn(*target, await_itself(own, std::move(was_refused))));
  EXPECT_TRUE(answer.get());
}

TEST_P(contract, self_wait_through_sync_wait_throws) {
  const auto target = make();
  own_future<future<void>> own;
  own.keep(
      submit(*target, [&] { EXPECT_TRUE(is_refused([&] { sync_wait(await_future(own)); })); }));
  target->wait_idle();
}

TEST_P(contract, a_coroutine_may_await_the_task_that_spawned_it) {
  executor_options options = with_exactly(1);
  options.queue_capacity = 1;
  options.when_full = when_full::run_in_caller;
  fifo_executor full(options);
  occupation busy(full, 1);
  post(full, nothing);
  const auto target = make();
  own_future<future<void>> spawner;
  future<void> spawned;
  spawner.keep(submit(*target, [&] { spawned = spawn(full, await_future(spawner)); }));
  target->wait_idle();
  EXPECT_NO_THROW(spawned.get());
}

TEST_P(contract, self_wait_of_a_call_throws_but_a_timed_one_times_out) {
  if (!has_libstdcxx) {
    GTEST_SKIP() << "the wait hangs, as with std::async";
  }
  const auto target = make();
  own_future<std::shared_future<void>> own;
  const auto call = [&] {
    EXPECT_TRUE(is_refused([&] { own.get().wait(); }));
    EXPECT_TRUE(is_refused([&] { own.get().get(); }));
    EXPECT_EQ(own.get().wait_for(1ns), std::future_status::timeout);
  };
  own.keep(async(*target, call).share()).get();
}

TEST_P(contract, self_wait_is_skipped_by_a_call_that_drops_its_last_future) {
  const auto target = make();
  const auto captured = std::make_shared<int>();
  own_future<std::future<std::shared_ptr<int>>> own;
  own.keep(async(*target, [&, captured] {
    own.get() = {};
    EXPECT_EQ(captured.use_count(), 2);
    return std::shared_ptr<int>(captured);
  }));
  target->wait_idle();
  EXPECT_EQ(captured.use_count(), 1);
}

void expect_termination_refused(executor& own) {
  EXPECT_TRUE(is_refused([&] { own.await_termination(1h); }));
  EXPECT_FALSE(own.await_termination(0s));
}

TEST_P(contract, self_wait_for_an_executor_throws_in_its_task_timer_and_exception_handler) {
  const auto target = make();
  std::latch checked(3);
  const auto check = [&] {
    EXPECT_TRUE(is_refused([&] { target->wait_idle(); }));
    expect_termination_refused(*target);
    checked.count_down();
  };
  exception_handler previous = set_exception_handler([&](const std::exception_ptr&) { check(); });
  post(*target, check);
  post_after(*target, 0s, check);
  post(*target, throw_error, "unheard");
  checked.wait();
  target->wait_idle();
  set_exception_handler(std::move(previous));
}

TEST_P(contract, self_wait_for_an_executor_throws_in_its_hooks) {
  executor* own = nullptr;
  std::latch checked(2);
  executor_options options = with_exactly(1);
  options.on_thread_start = options.on_thread_exit = [&] {
    expect_termination_refused(*own);
    checked.count_down();
  };
  const auto target = make(options);
  own = target.get();
  post(*target, nothing);
  target->shutdown();
  checked.wait();
}

TEST_P(contract, self_wait_for_termination_throws_in_a_capture_that_shutdown_now_destroys) {
  const auto target = make_fixed();
  const occupation busy(*target, threads());
  post(*target, [capture = on_destruction([&] { expect_termination_refused(*target); })] {});
  EXPECT_EQ(target->shutdown_now(), 1U);
}

TEST_P(contract, self_wait_is_skipped_by_an_executor_that_its_exit_hook_destroys) {
  std::unique_ptr<executor> target;
  const auto may_destroy = std::make_shared<std::latch>(1);
  const auto destroyed = std::make_shared<std::latch>(1);
  executor_options options = with_exactly(1);
  options.on_thread_exit = [&, may_destroy, destroyed] {
    may_destroy->wait();
    target.reset();
    destroyed->count_down();
  };
  target = make(options);
  post(*target, nothing);
  target->shutdown();
  may_destroy->count_down();
  destroyed->wait();
  EXPECT_EQ(target, nullptr);
}

TEST_P(contract, self_wait_is_no_part_of_cancelling_a_periodic_task) {
  const auto target = make();
  own_future<timer> own;
  promise<bool> was_cancelled;
  own.keep(post_every(*target, 1ms, [&] { was_cancelled.set_value(own.get().cancel()); }));
  EXPECT_TRUE(was_cancelled.get_future().get());
  target->wait_idle();
}

void expect_registry_shutdown_refused() {
  EXPECT_TRUE(is_refused([] { registry().shutdown(); }));
}

TEST(self_wait, for_the_registry_throws_in_an_exit_hook) {
  in_fresh_process([] {
    executor_options options = with_exactly(1);
    options.on_thread_exit = expect_registry_shutdown_refused;
    registry().configure(io, options);
    submit(io, nothing).get();
    registry().shutdown();
  });
}

TEST(self_wait, for_the_registry_throws_in_a_task_that_runs_in_its_caller) {
  in_fresh_process([] {
    executor_options options = with_exactly(1);
    options.queue_capacity = 1;
    options.when_full = when_full::run_in_caller;
    registry().configure(io, options);
    const occupation busy(registry().get(io), 1);
    post(io, nothing);
    post(io, expect_registry_shutdown_refused);
    submit(io, expect_registry_shutdown_refused).get();
  });
}

}  // namespace
}  // namespace tine::test
