// Tests in a simulation.

#include <cassert>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <optional>

#include <tine/tine.hpp>

using namespace std::chrono_literals;

namespace {

void test_the_heartbeat() {
  tine::simulation world;
  int beats = 0;
  const tine::timer heart = tine::post_every(tine::latency, 1min, [&] { ++beats; });
  world.advance(1h);
  assert(beats == 60);
  heart.cancel();
}

tine::task<> deposit(int& balance, int amount) {
  const int seen = balance;
  co_await tine::resume_on(tine::io);  // To write the audit log, say.
  balance = seen + amount;
}

bool both_deposits_count() {
  int balance = 0;
  tine::when_all(tine::spawn(deposit(balance, 10)), tine::spawn(deposit(balance, 20))).get();
  return balance == 30;
}

std::optional<std::uint64_t> find_a_bad_seed() {
  try {
    tine::try_seeds(1000, both_deposits_count);
  } catch (const tine::seed_failure& failure) {
    std::cout << failure.what() << '\n';
    return failure.seed();
  }
  return std::nullopt;
}

void replay(std::uint64_t seed) {
  const tine::simulation world{seed};
  const bool counted = both_deposits_count();
  assert(!counted);
}

tine::task<> deposit_under(tine::async_mutex& mutex, int& balance, int amount) {
  const tine::permit locked = co_await mutex.lock();
  co_await deposit(balance, amount);
}

void test_the_repair() {
  tine::try_seeds(1000, [] {
    tine::async_mutex mutex;
    int balance = 0;
    tine::future<void> first = tine::spawn(deposit_under(mutex, balance, 10));
    tine::future<void> second = tine::spawn(deposit_under(mutex, balance, 20));
    first.get();
    second.get();
    return balance == 30;
  });
}

tine::task<> take_an_order(tine::channel<int>& orders) {
  const tine::task_label label("kitchen");
  co_await orders.receive();
}

void test_a_forgotten_close() {
  const tine::simulation world;
  tine::channel<int> orders{1};
  try {
    tine::spawn(take_an_order(orders)).get();
    assert(false);
  } catch (const tine::simulation_stuck& stuck) {
    std::cout << stuck.what();
  }
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  test_the_heartbeat();
  const std::optional<std::uint64_t> seed = find_a_bad_seed();
  assert(seed.has_value());
  replay(*seed);
  test_the_repair();
  test_a_forgotten_close();
}
