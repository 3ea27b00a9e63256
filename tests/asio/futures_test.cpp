// Asio operations as tine futures, tine futures as Asio operations, and the context of handlers.

#include <array>
#include <string>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/io_context_strand.hpp>
#include <boost/asio/local/connect_pair.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>

#include "asio/each_executor.hpp"
#include "services/coroutines.hpp"
#include "support/process.hpp"
#include "support/request_ids.hpp"

#ifdef TINE_ASIO_HAS_SLOTS
#include <boost/asio/bind_cancellation_slot.hpp>
#endif

namespace tine::test {
namespace {

/// An io_context on two threads, and a pair of connected sockets.
class Network : public testing::Test {
 protected:
  Network() { asio::local::connect_pair(near, far); }
  ~Network() override { running.reset(); }

  asio::io_context loop;
  asio::executor_work_guard<asio::io_context::executor_type> running{loop.get_executor()};
  asio::local::stream_protocol::socket near{loop};
  asio::local::stream_protocol::socket far{loop};
  std::array<char, 4> received{};
  std::array<std::jthread, 2> threads{std::jthread([this] { loop.run(); }),
                                      std::jthread([this] { loop.run(); })};
};

TEST_F(Network, a_tine_coroutine_awaits_operations_and_stays_on_its_executor) {
  fifo_executor home;
  const auto talk = [&]() -> task<std::string> {
    asio::steady_timer pause(loop, 1ms);
    co_await pause.async_wait(as_future);
    co_await asio::post(loop, as_future);
    EXPECT_EQ(co_await asio::async_write(far, asio::buffer("ping", 4), as_future), 4U);
    EXPECT_EQ(co_await asio::async_read(near, asio::buffer(received), as_future.on(near)), 4U);
    EXPECT_EQ(current_executor(), &home);
    co_return std::string(received.begin(), received.end());
  };
  EXPECT_EQ(spawn(home, talk()).get(), "ping");
}

TEST_F(Network, an_error_code_or_an_exception_is_thrown) {
  far.close();
  EXPECT_THROW_WITH(near.async_read_some(asio::buffer(received), as_future).get(),
                    boost::system::system_error, "End of file");
  const auto fail = []() -> asio::awaitable<int> {
    throw_error("in Asio's coroutine");
    co_return 0;
  };
  EXPECT_THROW_WITH(asio::co_spawn(loop, fail(), as_future).get(), std::runtime_error, "in Asio's");
}

TEST(as_future, packs_several_values_and_breaks_if_the_handler_is_destroyed) {
  const auto give_two = [](auto handler) { handler(boost::system::error_code(), 1, 'a'); };
  using signature = void(boost::system::error_code, int, char);
  EXPECT_EQ((asio::async_initiate<const as_future_t&, signature>(give_two, as_future).get()),
            std::make_tuple(1, 'a'));
  future<void> never_run;
  {
    asio::io_context loop;
    never_run = asio::post(loop, as_future);
  }
  EXPECT_THROW(never_run.get(), std::future_error);
}

TEST_F(Network, a_timeout_stops_an_operation_on_a_named_object) {
  const lost_exceptions lost;
  EXPECT_THROW(
      with_timeout(1ms, asio::async_read(near, asio::buffer(received), as_future.on(near))).get(),
      timed_out);
  EXPECT_EQ(lost.messages(), strings{});
}

TEST(as_future, a_cancellation_between_two_steps_of_an_operation_is_not_lost) {
  asio::io_context loop;
  asio::local::stream_protocol::socket near(loop);
  asio::local::stream_protocol::socket far(loop);
  asio::local::connect_pair(near, far);
  asio::write(far, asio::buffer("pi", 2));
  std::array<char, 4> received{};
  future<std::size_t> read = asio::async_read(near, asio::buffer(received), as_future.on(near));
  read.cancel();
  loop.run();
  EXPECT_THROW(read.get(), task_cancelled);
}

asio::awaitable<int> add_in_asio() {
  const int from_task = co_await async_get(giving(1), asio::use_awaitable);
  const int from_shared = co_await async_get(make_ready_future(2).share(), asio::use_awaitable);
  co_await async_get(sleep_for(1ms), asio::use_awaitable);
  EXPECT_THROW(co_await async_get(failed("so"), asio::use_awaitable), std::runtime_error);
  EXPECT_EQ(current_executor(), nullptr);
  co_return from_task + from_shared;
}

TEST(async_get, lets_an_asio_coroutine_await_tasks_and_futures) {
  asio::io_context loop;
  future<int> sum = asio::co_spawn(loop, add_in_asio(), as_future);
  loop.run();
  EXPECT_EQ(sum.get(), 3);
}

TEST(async_get, never_runs_its_handler_inside_the_call_that_ends_the_future) {
  asio::io_context loop;
  promise<void> source;
  std::string order;
  async_get(source.get_future(),
            asio::bind_executor(loop, [&](const std::exception_ptr& /*none*/) { order += 'h'; }));
  asio::post(loop, [&] {
    source.set_value();
    order += 's';
  });
  loop.run();
  EXPECT_EQ(order, "sh");
}

TEST(as_future, an_operation_on_an_asio_context_completes_during_a_drain) {
  in_fresh_process([] {
    asio_context context(io);
    asio::local::stream_protocol::socket near(context);
    asio::local::stream_protocol::socket far(context);
    asio::local::connect_pair(near, far);
    std::array<char, 4> received{};
    future<std::size_t> read =
        spawn(awaiting(near.async_read_some(asio::buffer(received), as_future)));
    const std::jthread peer([&] {
      wait_until_tasks_are_refused();
      asio::write(far, asio::buffer("ping", 4));
    });
    EXPECT_EQ(registry().drain(an_age), 0U);
    EXPECT_EQ(read.get(), 4U);
  });
}

#ifdef TINE_ASIO_HAS_SLOTS
TEST_F(Network, a_timeout_stops_an_operation_through_its_slot) {
  EXPECT_THROW(with_timeout(1ms, asio::async_read(near, asio::buffer(received), as_future)).get(),
               timed_out);
}

asio::awaitable<int> await_in_asio(slow_to_unwind& slow) {
  co_return co_await async_get(slow.run(), asio::use_awaitable);
}

TEST_F(Network, a_cancellation_crosses_into_asio_and_back) {
  slow_to_unwind slow;
  future<int> outer = asio::co_spawn(loop, await_in_asio(slow), as_future);
  slow.started.wait();
  outer.cancel();
  slow.expect_to_hold_up(outer);
  EXPECT_THROW(outer.get(), task_cancelled);
}

TEST(async_submit, a_cancellation_signal_withdraws_the_task) {
  fifo_executor target(with_exactly(1));
  const occupation busy(target, 1);
  asio::cancellation_signal signal;
  asio::io_context loop;
  const auto rethrow = [](const std::exception_ptr& error) { std::rethrow_exception(error); };
  async_submit(
      target, [](const cancel_token& /*token*/) { ADD_FAILURE(); },
      asio::bind_cancellation_slot(signal.slot(), asio::bind_executor(loop, rethrow)));
  signal.emit(asio::cancellation_type::terminal);
  EXPECT_THROW(loop.run(), task_cancelled);
}
#endif

class HandlersContext : public WithRequestIds {
 protected:
  /// What each of three handlers sees, if they are posted while the one thread is busy.
  template <class Wrap>
  static std::vector<int> ids_seen_through(Wrap wrap) {
    fifo_executor target(with_exactly(1));
    asio_context context(target);
    const auto chosen = wrap(context.get_executor());
    std::vector<int> seen;
    occupation busy(target, 1);
    for (request_id = 1; request_id <= 3; ++request_id) {
      asio::post(chosen, [&] { seen.push_back(request_id); });
    }
    request_id = 0;
    busy.release();
    context.join();
    return seen;
  }
};

TEST_F(HandlersContext, is_the_posters_or_on_a_strand_none) {
  const std::vector<int> none{0, 0, 0};
  EXPECT_EQ(ids_seen_through([](const auto& plain) { return plain; }), (std::vector<int>{1, 2, 3}));
  EXPECT_EQ(ids_seen_through([](const auto& plain) { return asio::make_strand(plain); }), none);
  EXPECT_EQ(ids_seen_through(
                [](const auto& plain) { return asio::make_strand(asio::any_io_executor(plain)); }),
            none);
  EXPECT_EQ(ids_seen_through(
                [](const auto& plain) { return asio::any_io_executor(asio::make_strand(plain)); }),
            none);
}

TEST_F(HandlersContext, is_the_posters_on_a_queue_that_stands_for_a_strand) {
  const task_queue serial(compute, limited_to(1));
  asio_context context(serial);
  std::vector<int> seen;
  for (request_id = 0; request_id < 200; ++request_id) {
    asio::post(context, [&] { asio::dispatch(context, [&] { seen.push_back(request_id); }); });
  }
  context.join();
  EXPECT_EQ(seen, first_integers(200));
}

TEST_F(HandlersContext, is_the_callers_after_async_submit_and_async_get_on_any_strand) {
  asio::io_context loop;
  asio::io_context::strand older(loop);
  const auto newer = asio::make_strand(loop);
  const task_queue queue(io, limited_to(2));
  int kept = 0;
  for (request_id = 1; request_id <= 50; ++request_id) {
    const auto on = [&kept](const auto& strand) {
      return [&kept, &strand, own = request_id](const std::exception_ptr& /*none*/, int /*value*/) {
        kept += request_id == own && strand.running_in_this_thread() ? 1 : 0;
      };
    };
    async_submit(
        queue, [] { return 0; }, asio::bind_executor(newer, on(newer)));
    async_submit(
        io, [] { return 0; }, asio::bind_executor(older, on(older)));
    async_get(giving(0), asio::bind_executor(older, on(older)));
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    async_get(giving(0), older.wrap(on(older)));
#pragma GCC diagnostic pop
  }
  request_id = 0;
  loop.run();
  EXPECT_EQ(kept, 200);
}

}  // namespace
}  // namespace tine::test
