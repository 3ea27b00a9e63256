// Timeouts, races, scopes, queues and channels, as docs/coordination.md quotes them.

#include <cassert>
#include <chrono>
#include <optional>
#include <string>
#include <utility>

#include <tine/tine.hpp>

namespace {

using namespace std::chrono_literals;

tine::task<std::string> fetch(std::string key, std::chrono::milliseconds takes = 1ms) {
  co_await tine::sleep_for(takes);
  co_return key;
}

tine::task<std::string> fetch_or_default() {
  try {
    co_return co_await tine::with_timeout(20ms, fetch("slow", 1h));
  } catch (const tine::timed_out&) {
    co_return "default";
  }
}

tine::task<std::string> fetch_later(std::string key) {
  co_await tine::sleep_for(50ms);
  co_return co_await fetch(key);
}

tine::task<std::string> combine() {
  auto [user, cart] = co_await tine::when_all_succeed(fetch("user"), fetch("cart"));
  // Ask a second time if the first answer is slow, and take whichever comes first.
  const std::string price = co_await tine::when_any_succeeds(fetch("price"), fetch_later("price"));

  tine::retry_policy policy;
  policy.attempts = 5;
  const std::string stock = co_await tine::retry(policy, [] { return fetch("stock"); });
  co_return user + cart + price + stock;
}

int count_rows() { return 42; }

int count_rows_patiently() {
  const auto attempt = [] { return tine::with_timeout(5s, tine::submit(tine::io, count_rows)); };
  return tine::retry(tine::retry_policy{}, attempt).get();
}

tine::task<> roll_back() { co_await tine::sleep_for(1ms); }

tine::task<bool> import_rows() {
  const tine::cancel_token token = co_await tine::this_cancel_token;
  for (int row = 0; row < 1000; ++row) {
    if (token.is_cancelled()) {
      co_await tine::uncancellable(roll_back());
      co_return false;
    }
    // Import the row here.
  }
  co_return true;
}

tine::task<bool> share_a_result() {
  const tine::shared_future<std::string> config = tine::spawn(fetch("config")).share();
  const std::string copy = co_await config;
  co_return copy == config.get();
}

tine::task<std::string> own_children() {
  tine::scope requests;
  tine::future<std::string> reply = requests.spawn(tine::compute, fetch("reply"));
  requests.spawn(tine::io, [] { /* write a log */ });
  co_await requests.join_or_cancel();  // Throws if a child failed, and nobody took that failure.
  co_return reply.get();
}

int query() { return 1; }

void limit_and_order() {
  tine::queue_options options;
  options.limit = 3;
  options.capacity = 100;
  const tine::task_queue database{tine::io, options};
  tine::future<int> rows = tine::submit(database, query);
  assert(rows.get() == 1);

  const tine::task_queue paying{database, {.weight = 4}};
  const tine::task_queue trial{database, {.weight = 1, .capacity = 10}};
  assert(tine::submit(paying, query).get() == tine::submit(trial, query).get());

  int balance = 0;
  const tine::keyed_queue<std::string> accounts{tine::compute};
  tine::post(accounts["alice"], [&] { balance += 10; });
  tine::future<int> afterwards = tine::submit(accounts["alice"], [&] { return balance; });
  assert(afterwards.get() == 10);
}

tine::task<std::string> fetch_politely(tine::semaphore& connections) {
  const tine::permit held = co_await connections.acquire();
  co_return co_await fetch("page");
}

tine::task<> produce(tine::channel<int>& orders) {
  for (int order = 1; order <= 100; ++order) {
    co_await orders.send(order);
  }
  orders.close();
}

tine::task<int> consume(tine::channel<int>& orders) {
  int total = 0;
  while (const std::optional<int> order = co_await orders.receive()) {
    total += *order;
  }
  co_return total;
}

}  // namespace

int main() {
  assert(tine::sync_wait(fetch_or_default()) == "default");
  assert(tine::sync_wait(combine()) == "usercartpricestock");
  assert(count_rows_patiently() == 42);
  assert(tine::sync_wait(import_rows()));
  assert(tine::sync_wait(share_a_result()));
  assert(tine::sync_wait(own_children()) == "reply");
  limit_and_order();

  tine::semaphore connections{10};
  assert(tine::sync_wait(fetch_politely(connections)) == "page");

  tine::channel<int> orders{8};
  assert(std::get<int>(tine::when_all_succeed(produce(orders), consume(orders)).get()) == 5050);
}
