// Seeded programs that are cancelled at random points, and must lose and duplicate nothing.

#include <array>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "services/coroutines.hpp"
#include "support/process.hpp"
#include "support/waiting.hpp"

namespace tine::test {
namespace {

constexpr int most_at_once = 3;
constexpr int actors = 12;
constexpr int steps_per_actor = 30;

struct world {
  explicit world(int threads) : pool(with_threads(threads)) {}

  work_stealing_pool pool;
  task_queue queue{pool, limited_to(most_at_once)};
  keyed_queue<unsigned> keys{queue};
  semaphore slots{most_at_once};
  std::array<channel<std::size_t>, 2> channels{channel<std::size_t>(1), channel<std::size_t>(3)};

  std::array<std::atomic<int>, std::size_t{actors} * steps_per_actor> sent{};
  std::array<std::atomic<int>, std::size_t{actors} * steps_per_actor> received{};
  peak_counter with_permits;
  peak_counter in_queue;
  std::array<peak_counter, 2> under_key;
  std::shared_ptr<int> frames = std::make_shared<int>();  // Each coroutine has a copy.
};

task<> hold_for_a_moment(peak_counter& holders, std::shared_ptr<int> /*frame*/) {
  holders.enter();
  const auto leave = on_destruction([&holders] { holders.leave(); });
  co_await sleep_for(0s);
}

task<> use_a_permit(world& shared, std::shared_ptr<int> frame) {
  const permit held = co_await shared.slots.acquire();
  co_await hold_for_a_moment(shared.with_permits, frame);
}

task<std::optional<std::size_t>> receive_in_a_task(channel<std::size_t>& from,
                                                   std::shared_ptr<int> /*frame*/) {
  co_return co_await from.receive();
}

task<> move_into_a_key(world& shared, unsigned key, std::shared_ptr<int> frame) {
  co_await resume_on(shared.keys[key]);
  co_await hold_for_a_moment(shared.under_key.at(key), frame);
}

task<> take_a_step(world& shared, std::minstd_rand& dice, std::size_t item) {
  const std::chrono::microseconds patience(dice() % 200);
  const auto side = static_cast<unsigned>(dice() % 2);
  channel<std::size_t>& chosen = shared.channels.at(side);
  std::optional<std::size_t> arrived;
  switch (dice() % 10) {
    case 0:
    case 1:
    case 2:
      co_await with_timeout(patience, chosen.send(item));
      ++shared.sent.at(item);
      break;
    case 3:
      arrived = co_await with_timeout(patience, chosen.receive());
      break;
    case 4:
      arrived = co_await with_timeout(patience, receive_in_a_task(chosen, shared.frames));
      break;
    case 5:
      arrived = co_await with_timeout(
          patience, when_any_succeeds(shared.channels[0].receive(), shared.channels[1].receive()));
      break;
    case 6:
      co_await with_timeout(patience, when_all_succeed(use_a_permit(shared, shared.frames),
                                                       use_a_permit(shared, shared.frames)));
      break;
    case 7:
      co_await when_any_succeeds(shared.slots.acquire(), shared.slots.acquire());
      break;
    case 8:
      co_await with_timeout(patience,
                            spawn(shared.queue, hold_for_a_moment(shared.in_queue, shared.frames)));
      break;
    default:
      co_await with_timeout(patience, move_into_a_key(shared, side, shared.frames));
  }
  if (arrived) {
    ++shared.received.at(*arrived);
  }
}

task<> act(world& shared, unsigned seed, std::size_t first_item, std::shared_ptr<int> /*frame*/) {
  std::minstd_rand dice(seed);
  for (std::size_t step = 0; step < steps_per_actor; ++step) {
    try {
      co_await take_a_step(shared, dice, first_item + step);
    } catch (const timed_out&) {
      continue;
    } catch (const channel_closed&) {
      continue;
    }
  }
}

void run_with_seed(unsigned seed) {
  std::minstd_rand dice(seed);
  world shared(1 << (seed % 4));
  {
    scope all;
    std::vector<future<void>> running;
    running.reserve(actors);
    for (std::size_t actor = 0; actor < actors; ++actor) {
      running.push_back(all.spawn(shared.pool, act(shared, static_cast<unsigned>(dice()),
                                                   actor * steps_per_actor, shared.frames)));
    }
    for (int victim = 0; victim < actors / 2; ++victim) {
      running.front().wait_for(std::chrono::microseconds(dice() % 500));
      running.at(dice() % actors).cancel();
    }
    shared.channels[0].close();
    if (dice() % 2 == 0) {
      all.cancel();
    }
    EXPECT_NO_THROW(all.join().get());
  }
  // A future that timed out was let go, and its coroutine may still be unwinding.
  wait_until([&] {
    return shared.frames.use_count() == 1 && shared.queue.running() + shared.keys.size() == 0;
  });

  for (channel<std::size_t>& each : shared.channels) {
    while (const std::optional<std::size_t> left = each.try_receive()) {
      ++shared.received.at(*left);
    }
  }
  for (std::size_t item = 0; item < shared.sent.size(); ++item) {
    EXPECT_EQ(shared.received.at(item), shared.sent.at(item)) << "item " << item;
  }
  EXPECT_EQ(shared.slots.available(), std::size_t{most_at_once});
  EXPECT_EQ(shared.queue.waiting(), 0U);
  EXPECT_LE(std::max(shared.with_permits.peak(), shared.in_queue.peak()), most_at_once);
  EXPECT_LE(std::max(shared.under_key[0].peak(), shared.under_key[1].peak()), 1);
}

TEST(random_cancellation, loses_no_item_permit_or_frame) {
  const lost_exceptions lost;
  for (int seed = 1; seed <= sized(200, 20'000) && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    run_with_seed(static_cast<unsigned>(seed));
  }
  EXPECT_EQ(lost.messages(), strings{});
}

}  // namespace
}  // namespace tine::test
