// asio_executor against Asio's executor requirements, and async_submit.

#include <atomic>
#include <chrono>
#include <future>
#include <latch>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/defer.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/use_future.hpp>

#include "asio/each_executor.hpp"
#include "support/capture.hpp"
#include "support/self_waits.hpp"
#include "support/waiting.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;
namespace execution = asio::execution;

static_assert(execution::is_executor<asio_executor>::value);
static_assert(std::is_nothrow_copy_constructible_v<asio_executor>);
static_assert(std::is_nothrow_swappable_v<asio_executor>);
static_assert(noexcept(std::declval<asio_executor>() == std::declval<asio_executor&>()));
static_assert(std::is_convertible_v<asio_executor, asio::any_io_executor>);

executor_options with_one_slot(when_full policy = when_full::refuse) {
  executor_options options = with_exactly(1);
  options.queue_capacity = 1;
  options.when_full = policy;
  return options;
}

void rethrow_any(const std::exception_ptr& error) {
  if (error) {
    std::rethrow_exception(error);
  }
}

class AsioExecutor : public OnEachExecutor {
 protected:
  [[nodiscard]] bool is_on_target() const { return current_executor() == target.get(); }

  std::unique_ptr<executor> target = make(with_threads(threads()));
  asio_context context{*target};
};
INSTANTIATE_TEST_SUITE_P(each, AsioExecutor, each_executor);

TEST_P(AsioExecutor, post_defer_and_dispatch_run_on_the_target_and_only_dispatch_runs_inline) {
  static thread_local bool is_submitting = false;
  shared_list<std::string> seen;
  const auto note = [&](const char* how) {
    return [&, how, move_only = std::make_unique<int>()] {
      EXPECT_TRUE(is_on_target());
      seen.add(is_submitting ? how : "queued");
    };
  };
  asio::dispatch(context, [&] {
    EXPECT_TRUE(context.get_executor().running_in_this_thread());
    is_submitting = true;
    asio::dispatch(context, note("dispatch"));
    asio::post(context, note("post"));
    asio::defer(asio::any_io_executor(context.get_executor()), note("defer"));
    is_submitting = false;
  });
  context.join();
  EXPECT_EQ(seen.items(), (strings{"dispatch", "queued", "queued"}));
  EXPECT_FALSE(context.get_executor().running_in_this_thread());
}

TEST_P(AsioExecutor, join_throws_in_a_handler_of_its_own_context) {
  bool was_refused = false;
  asio::post(context, [&] { was_refused = is_refused([&] { context.join(); }); });
  context.join();
  EXPECT_TRUE(was_refused);
  EXPECT_FALSE(is_refused([&] { submit(*target, [&] { context.join(); }).get(); }));
}

TEST_P(AsioExecutor, a_strand_keeps_order_and_survives_a_throw) {
  const lost_exceptions lost;
  const auto strand = asio::make_strand(context);
  std::vector<int> order;
  asio::post(strand, [] { throw_error("from a handler"); });
  for (int index = 0; index < 2000; ++index) {
    asio::post(strand, [&, index] { order.push_back(is_on_target() ? index : -1); });
  }
  context.join();
  target->wait_idle();
  EXPECT_EQ(order, first_integers(2000));
  EXPECT_EQ(lost.messages(), strings{"from a handler"});
}

TEST_P(AsioExecutor, join_waits_for_a_bound_handler_of_another_context) {
  asio::io_context timers;
  asio::steady_timer timer(timers, 2ms);
  bool ran_on_target = false;
  timer.async_wait(asio::bind_executor(context, [&](auto) { ran_on_target = is_on_target(); }));
  const std::jthread reactor([&] { timers.run(); });
  context.join();
  EXPECT_TRUE(ran_on_target);
}

asio::awaitable<executor*> executor_after_a_timer() {
  asio::steady_timer timer(co_await asio::this_coro::executor, 1ms);
  co_await timer.async_wait(asio::use_awaitable);
  co_return current_executor();
}

TEST_P(AsioExecutor, a_coroutine_resumes_on_the_target_after_a_timer) {
  executor* resumed_on = nullptr;
  asio::co_spawn(context, executor_after_a_timer(),
                 [&](const std::exception_ptr& /*none*/, executor* seen) { resumed_on = seen; });
  context.join();
  EXPECT_EQ(resumed_on, target.get());
}

using io_strand = asio::strand<asio::io_context::executor_type>;

executor* current_executor_later() {
  std::this_thread::sleep_for(2ms);  // Gives run() the time to return early, if it would.
  return current_executor();
}

void throw_from_work() { throw_error("from the work"); }

asio::awaitable<void> await_value_and_error(executor& target, io_strand home, strings& steps) {
  const auto note = [&](const char* step) {
    steps.emplace_back(home.running_in_this_thread() ? step : "off the strand");
  };
  const executor* ran_on =
      co_await async_submit(target, current_executor_later, asio::use_awaitable);
  note(ran_on == &target ? "value" : "wrong executor");
  try {
    co_await async_submit(target, throw_from_work, asio::use_awaitable);
  } catch (const std::runtime_error& error) {
    note(error.what());
  }
}

TEST_P(AsioExecutor, async_submit_keeps_run_going_and_resumes_once_on_the_strand) {
  asio::io_context loop;
  const io_strand home = asio::make_strand(loop);
  strings steps;
  asio::co_spawn(home, await_value_and_error(*target, home, steps), rethrow_any);
  loop.run();
  EXPECT_EQ(steps, (strings{"value", "from the work"}));

  // co_spawn tracks work too, and a plain handler does not.
  const auto note = [&](const std::exception_ptr& /*none*/, executor* /*ran_on*/) {
    steps = {home.running_in_this_thread() ? "handler" : "off the strand"};
  };
  async_submit(*target, current_executor_later, asio::bind_executor(home, note));
  loop.restart();
  loop.run();
  EXPECT_EQ(steps, strings{"handler"});
}

TEST_P(AsioExecutor, handlers_ignore_the_queue_capacity) {
  const auto bounded = make(with_one_slot());
  asio_context on_bounded(*bounded);
  occupation busy(*bounded, 1);
  int ran = 0;
  for (int index = 0; index < 10; ++index) {
    asio::post(on_bounded, [&] { ++ran; });
  }
  post(*bounded, [] {});  // They have not taken its slot either.
  busy.release();
  on_bounded.join();
  EXPECT_EQ(ran, 10);
}

TEST_P(AsioExecutor, a_worker_that_submits_to_its_own_full_queue_never_waits) {
  for (const when_full policy : {when_full::refuse, when_full::block, when_full::run_in_caller}) {
    const auto bounded = make(with_one_slot(policy));
    std::string outcome;
    submit(*bounded, [&] {
      post(*bounded, [] {});
      try {
        post(*bounded, [&] { outcome = "ran"; });
      } catch (const rejected_execution&) {
        outcome = "refused";
      }
    }).get();
    EXPECT_EQ(outcome, policy == when_full::run_in_caller ? "ran" : "refused");
  }
}

TEST_P(AsioExecutor, after_a_shutdown_a_handler_is_destroyed_and_the_refusal_reported) {
  const lost_exceptions lost;
  const auto guard = asio::make_work_guard(context);
  target->shutdown();
  const auto capture = std::make_shared<int>();
  asio::post(context, [capture] { ADD_FAILURE(); });
  context.join();
  EXPECT_EQ(capture.use_count(), 1);
  ASSERT_EQ(lost.messages().size(), 1U);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "it has been shut down", lost.messages().front());
}

TEST(asio_context, properties_are_queried_as_required_and_decide_equality) {
  asio_context context(compute);
  const asio_context other(compute);
  const asio_executor plain = context.get_executor();
  const auto never = asio::require(plain, execution::blocking.never);
  const auto tracked = asio::prefer(plain, execution::outstanding_work.tracked);
  EXPECT_EQ(&asio::query(tracked, execution::context), &context);
  EXPECT_TRUE(asio::query(plain, execution::blocking) == execution::blocking.possibly);
  EXPECT_TRUE(asio::query(never, execution::blocking) == execution::blocking.never);
  EXPECT_TRUE(asio::query(tracked, execution::outstanding_work) ==
              execution::outstanding_work.tracked);
  EXPECT_TRUE(plain != never && plain != tracked && plain != other.get_executor());
  EXPECT_TRUE(asio::require(never, execution::blocking.possibly) == plain);
  EXPECT_TRUE(asio::require(tracked, execution::outstanding_work.untracked) == plain);
}

TEST(asio_context, tracked_work_follows_copies_moves_and_assignments) {
  asio_context context(compute);
  auto first = asio::require(context.get_executor(), execution::outstanding_work.tracked);
  asio_executor second = first;
  asio_executor third = std::move(first);
  second = context.get_executor();
  auto joined = std::async(std::launch::async, [&] { context.join(); });
  EXPECT_EQ(joined.wait_for(5ms), std::future_status::timeout);
  third = second;
  joined.get();
}

TEST(asio_context, stop_and_destruction_abandon_queued_handlers_and_pending_coroutines) {
  fifo_executor target(with_exactly(1));
  const auto capture = std::make_shared<int>();
  {
    asio_context context(target);
    const auto timer = std::make_shared<asio::steady_timer>(context.get_executor(), 1h);
    timer->async_wait([timer, capture](auto) { ADD_FAILURE(); });
    const occupation busy(target, 1);
    asio::post(asio::make_strand(context), [capture] { ADD_FAILURE(); });
    asio::co_spawn(context, executor_after_a_timer(),
                   [capture](const std::exception_ptr&, executor*) { ADD_FAILURE(); });
    context.stop();
  }
  EXPECT_EQ(capture.use_count(), 1);
}

TEST(async_submit, takes_a_tag_a_move_only_function_and_any_token) {
  auto give = [owned = std::make_unique<int>(7)]() mutable { return std::move(owned); };
  EXPECT_EQ(*async_submit(io, std::move(give), asio::use_future).get(), 7);
  executor* handled_on = nullptr;
  async_submit(latency, current_executor,
               [&](const std::exception_ptr& /*none*/, executor* /*on*/) {
                 handled_on = current_executor();
               });
  registry().get(latency).wait_idle();
  EXPECT_EQ(handled_on, &registry().get(latency));
  EXPECT_THROW(async_submit(tag{"unknown"}, current_executor, asio::use_future),
               std::invalid_argument);
}

/// Fills a queue, submits to it from a handler, and tells what happened, in order.
strings submit_to_a_full_queue(when_full policy) {
  fifo_executor target(with_one_slot(policy));
  const occupation busy(target, 1);
  post(target, [] {});
  asio::io_context loop;
  strings steps;
  const auto note = [&](const std::exception_ptr& error) {
    try {
      rethrow_any(error);
      steps.emplace_back("completed");
    } catch (const rejected_execution&) {
      steps.emplace_back("refused");
    }
  };
  asio::post(loop, [&] {
    async_submit(
        target, [&] { steps.emplace_back("work"); }, asio::bind_executor(loop, note));
    steps.emplace_back("returned");
  });
  loop.run();
  return steps;
}

TEST(async_submit, never_completes_inside_the_call) {
  EXPECT_EQ(submit_to_a_full_queue(when_full::refuse), (strings{"returned", "refused"}));
  EXPECT_EQ(submit_to_a_full_queue(when_full::run_in_caller),
            (strings{"work", "returned", "completed"}));
}

TEST(async_submit, a_cancelled_task_completes_with_task_cancelled) {
  fifo_executor target(with_exactly(1));
  const occupation busy(target, 1);
  asio::io_context loop;
  async_submit(target, throw_from_work, asio::bind_executor(loop, &rethrow_any));
  EXPECT_EQ(target.shutdown_now(), 1U);
  EXPECT_THROW(loop.run(), task_cancelled);
}

}  // namespace
}  // namespace tine::test
