// semaphore, async_mutex and channel.

#include <optional>
#include <vector>

#include "services/coroutines.hpp"

namespace tine::test {
namespace {

TEST(semaphore, serves_waiters_in_order_and_lets_nobody_overtake) {
  semaphore permits(2);
  permit first = permits.acquire().get();
  std::optional<permit> second = permits.try_acquire();
  ASSERT_TRUE(first && second);
  future<permit> third = permits.acquire();
  future<permit> fourth = permits.acquire();
  first.release();
  EXPECT_FALSE(permits.try_acquire());
  EXPECT_TRUE(third.is_ready());
  EXPECT_FALSE(fourth.is_ready());
  second.reset();
  EXPECT_TRUE(fourth.is_ready());
  third = {};
  fourth = {};
  EXPECT_EQ(permits.available(), 2U);
}

TEST(semaphore, loses_no_permit_to_a_wait_that_is_cancelled_or_dropped) {
  semaphore permits(1);
  permit held = permits.acquire().get();
  future<permit> cancelled = permits.acquire();
  EXPECT_TRUE(cancelled.cancel());
  EXPECT_THROW(with_timeout(0s, permits.acquire()).get(), timed_out);
  for (int dropped = 0; dropped < 100'000; ++dropped) {
    static_cast<void>(permits.acquire());
  }
  held.release();
  EXPECT_EQ(permits.available(), 1U);
}

TEST(semaphore, its_destructor_fails_the_waiters_and_a_permit_may_outlive_it) {
  auto permits = std::make_unique<semaphore>(1);
  const permit held = permits->acquire().get();
  future<permit> waiter = permits->acquire();
  permits.reset();
  EXPECT_THROW(waiter.get(), std::future_error);
}

TEST(semaphore, needs_a_permit) {
  EXPECT_THROW_WITH(semaphore(0), std::invalid_argument, "given 0 permits");
  EXPECT_THROW_WITH(semaphore(-1), std::invalid_argument, "given -1 permits");
}

TEST(async_mutex, excludes_across_suspensions_and_holds_no_thread) {
  for (const int threads : {1, 8}) {
    work_stealing_pool pool(with_exactly(threads));
    async_mutex mutex;
    int total = 0;
    const auto add = [&]() -> task<> {
      for (int round = 0; round < 20; ++round) {
        const permit locked = co_await mutex.lock();
        const int seen = total;
        co_await resume_on(pool);
        total = seen + 1;
      }
    };
    scope adders;
    for (int adder = 0; adder < 50; ++adder) {
      adders.spawn(pool, add());
    }
    adders.join().get();
    EXPECT_EQ(total, 1'000);
    EXPECT_TRUE(mutex.try_lock());
  }
}

TEST(channel, holds_its_capacity_and_serves_both_sides_in_order) {
  channel<int> numbers(2);
  future<std::optional<int>> first = numbers.receive();
  future<std::optional<int>> second = numbers.receive();
  std::vector<future<void>> sends;
  for (const int number : first_integers(6)) {
    sends.push_back(numbers.send(number));
  }
  EXPECT_EQ(first.get(), 0);
  EXPECT_EQ(second.get(), 1);
  EXPECT_EQ(numbers.size(), 2U);
  EXPECT_TRUE(sends[3].is_ready());
  EXPECT_FALSE(sends[4].is_ready() || numbers.try_send(9));
  EXPECT_EQ(numbers.try_receive(), 2);
  EXPECT_TRUE(sends[4].is_ready());
  EXPECT_FALSE(sends[5].is_ready());
  for (const int expected : {3, 4, 5}) {
    EXPECT_EQ(numbers.receive().get(), expected);
  }
  EXPECT_EQ(numbers.try_receive(), std::nullopt);
}

TEST(channel, close_fails_sends_and_leaves_what_was_sent) {
  channel<std::unique_ptr<int>> boxes(1);
  boxes.send(std::make_unique<int>(1)).get();
  future<void> waiting = boxes.send(std::make_unique<int>(2));
  boxes.close();
  boxes.close();
  EXPECT_TRUE(boxes.is_closed());
  EXPECT_THROW(waiting.get(), channel_closed);
  EXPECT_THROW(boxes.send(nullptr).get(), channel_closed);
  auto kept = std::make_unique<int>(3);
  EXPECT_FALSE(boxes.try_send(std::move(kept)));
  EXPECT_NE(kept, nullptr);
  EXPECT_EQ(*boxes.receive().get().value(), 1);
  EXPECT_EQ(boxes.receive().get(), std::nullopt);
}

TEST(channel, its_destructor_closes_it) {
  future<std::optional<int>> waiting = channel<int>(1).receive();
  EXPECT_EQ(waiting.get(), std::nullopt);
}

TEST(channel, needs_room_for_one) {
  EXPECT_THROW_WITH(channel<int>(0), std::invalid_argument, "capacity of a channel is 0");
  EXPECT_THROW_WITH(channel<int>(-3), std::invalid_argument, "is -3");
}

TEST(channel, a_cancelled_send_sends_nothing) {
  channel<std::shared_ptr<int>> boxes(1);
  const auto box = std::make_shared<int>();
  boxes.send(nullptr).get();
  EXPECT_THROW(with_timeout(0s, boxes.send(box)).get(), timed_out);
  EXPECT_EQ(box.use_count(), 1);
  EXPECT_EQ(boxes.receive().get().value(), nullptr);
  EXPECT_EQ(boxes.size(), 0U);
}

TEST(channel, a_receive_that_is_cancelled_or_dropped_loses_nothing) {
  channel<int> left(1);
  channel<int> right(1);
  EXPECT_THROW(with_timeout(0s, left.receive()).get(), timed_out);
  static_cast<void>(left.receive());
  left.send(1).get();
  right.send(2).get();
  future<void> behind = right.send(3);
  EXPECT_EQ(when_any_succeeds(left.receive(), right.receive()).get(), 1);
  EXPECT_EQ(right.try_receive(), 2);

  fifo_executor home(with_exactly(1));
  const occupation busy(home, 1);
  EXPECT_TRUE(right.receive().then(home, [](std::optional<int>) { ADD_FAILURE(); }).cancel());
  right.receive().wait();  // That is a receive like any other.
  EXPECT_EQ(left.size() + right.size(), 0U);
}

TEST(channel, items_come_back_through_combinators_in_order_and_only_if_unread) {
  channel<int> numbers(4);
  const auto timed = [&] { return with_timeout(an_age, numbers.receive()); };
  static_cast<void>(timed());
  for (const int number : first_integers(4)) {
    numbers.send(number).get();
  }
  EXPECT_THROW(when_all_succeed(timed(), timed(), timed(), failed("so")).get(), std::runtime_error);
  std::vector<future<std::optional<int>>> several;
  several.push_back(timed());
  several.push_back(timed());
  several.push_back(numbers.receive());
  EXPECT_EQ(when_any_succeeds(std::move(several)).get(), 0);
  {
    const shared_future<std::optional<int>> shared = numbers.receive().share();
    EXPECT_EQ(shared.get(), 1);
    shared.cancel();
  }
  EXPECT_EQ(numbers.try_receive(), 2);
  EXPECT_EQ(numbers.try_receive(), 3);
}

struct brittle {
  explicit brittle(const bool& flag) : breaks(&flag) {}
  brittle(brittle&& other) : breaks(other.breaks) {  // NOLINT(*-noexcept-move-constructor)
    if (*breaks) {
      throw_error("moved");
    }
  }
  brittle& operator=(brittle&&) = delete;
  ~brittle() = default;

  const bool* breaks;
};

TEST(channel, keeps_an_item_whose_move_throws) {
  bool breaks = false;
  channel<brittle> items(1);
  items.send(brittle(breaks)).get();
  breaks = true;
  EXPECT_THROW_WITH(items.receive().get(), std::runtime_error, "moved");
  EXPECT_THROW(static_cast<void>(items.try_receive()), std::runtime_error);
  breaks = false;
  EXPECT_TRUE(items.receive().get());
}

}  // namespace
}  // namespace tine::test
