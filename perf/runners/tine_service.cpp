// tine's side of the works on coroutines, futures, timers and the parts of a service.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <absl/cleanup/cleanup.h>

#include "harness/process.hpp"
#include "programs/fan_out.hpp"
#include "runners/tine_peer.hpp"
#include "works/coroutines.hpp"
#include "works/primitives.hpp"

namespace bench {

struct service_peer : tine_peer {
  using tine_peer::tine_peer;

  template <class T>
  using task = tine::task<T>;

  static auto start(auto work) { return tine::spawn(std::move(work)); }
  static auto run(auto work) { return start(std::move(work)).get(); }
  static auto reschedule() { return tine::resume_on(tine::compute); }
  static auto submit(auto work) { return tine::submit(std::move(work)); }

  static auto sleep(std::chrono::milliseconds delay) { return tine::sleep_for(delay); }

  template <class T>
  static auto gather(std::vector<task<T>> tasks) {
    std::vector<tine::future<T>> started;
    started.reserve(tasks.size());
    for (task<T>& work : tasks) {
      started.push_back(start(std::move(work)));
    }
    return tine::when_all(std::move(started));
  }

  static auto then(auto future, auto next) {
    return std::move(future).then(tine::compute, std::move(next));
  }

  static void post_after(std::chrono::milliseconds delay, auto work) {
    tine::post_after(tine::compute, delay, std::move(work));
  }

  using mutex = tine::async_mutex;
  static auto lock(mutex& locked) { return locked.lock(); }

  using semaphore = tine::semaphore;
  static constexpr bool gives_permits = true;

  using channel = tine::channel<std::uint64_t>;
  static auto send(channel& to, std::uint64_t number) { return to.send(number); }
  static auto receive(channel& from) { return from.receive(); }

  using scope = tine::scope;
  static void start_in(scope& all, auto work) { all.spawn(std::move(work)); }
  static auto join(scope& all) { return all.join(); }

  static auto timeout(std::chrono::milliseconds delay, auto work) {
    return tine::with_timeout(delay, std::move(work));
  }
  static auto both(auto one, auto other) {
    return tine::when_all_succeed(std::move(one), std::move(other));
  }
  static auto first(auto one, auto other) {
    return tine::when_any_succeeds(std::move(one), std::move(other));
  }
  static auto retry(int attempts, auto start) {
    return tine::retry({.attempts = attempts, .first_delay = {}}, std::move(start));
  }

  static std::uint64_t value_in(std::uint64_t number) { return number; }
  static std::uint64_t value_in(std::optional<std::uint64_t> received) { return received.value(); }
  static std::uint64_t value_in(std::tuple<std::uint64_t, std::uint64_t> two) {
    return std::get<0>(two) + std::get<1>(two);
  }

  struct shared_source {
    void set(std::uint64_t number) { promise.set_value(number); }
    [[nodiscard]] const auto& get() const { return shared; }

    tine::promise<std::uint64_t> promise;
    tine::shared_future<std::uint64_t> shared = promise.get_future().share();
  };

  static auto serial() { return tine::task_queue(tine::compute, {.limit = 1}); }
  static auto metered() { return tine::task_queue(tine::compute); }
  static auto keyed() { return tine::keyed_queue<std::size_t>(tine::compute); }
  static void post_to(const tine::task_queue& queue, auto work) {
    tine::post(queue, std::move(work));
  }
  static void post_to(const tine::keyed_queue<std::size_t>& keys, std::size_t key, auto work) {
    tine::post(keys[key], std::move(work));
  }
};

namespace {

/// What `hold` adds to the resident memory for each number, and how much of that stays after
/// `release`.
sample memory_of(std::size_t size, auto hold, auto release) {
  tine::submit([] {}).get();
  const double before = resident_bytes();
  hold();
  const double held = resident_bytes() - before;
  release();
  const std::uint64_t sum = tally::await(size);
  tine::registry().get(tine::compute).wait_idle();
  return {sum,
          {{"task_bytes", held / static_cast<double>(size)},
           {"kept_share", (resident_bytes() - before) / held}}};
}

tine::task<> sleep_and_record(std::size_t number, std::chrono::milliseconds delay) {
  const absl::Cleanup record = [number] { tally::record(number); };
  co_await tine::sleep_for(delay);
}

enum class sleep_end { due, cancelled };

sample sleeping_coroutines(settings given, sleep_end end) {
  // Several times as long as it takes to start them.
  const std::chrono::milliseconds until_all_sleep(100 + given.size / 400);
  const service_peer peer(given.threads);
  tine::scope sleepers;
  const auto hold = [&] {
    for (std::size_t number = 0; number < given.size; ++number) {
      sleepers.spawn(
          sleep_and_record(number, end == sleep_end::due ? until_all_sleep : never_reached));
    }
    tine::registry().get(tine::compute).wait_idle();
  };
  return memory_of(given.size, hold, [&] {
    if (end == sleep_end::cancelled) {
      sleepers.cancel();
    }
    sleepers.join().get();
  });
}

/// A queue with no free place keeps all the keys in use at once.
sample keys_used_once(settings given) {
  const service_peer peer(given.threads);
  const tine::task_queue gate(tine::compute, {.limit = 1});
  const tine::keyed_queue<std::size_t> keys(gate);
  tine::promise<void> opened;
  const auto hold = [&] {
    tine::spawn(
        gate, [](tine::future<void> open) -> tine::task<> { co_await open; }(opened.get_future()));
    tine::registry().get(tine::compute).wait_idle();
    for (std::size_t number = 0; number < given.size; ++number) {
      tine::post(keys[number], [number] { tally::record(number); });
    }
  };
  return memory_of(given.size, hold, [&] { opened.set_value(); });
}

}  // namespace

catalog runner_catalog() {
  catalog works;
  add_coroutine_works<service_peer>(works);
  add_primitive_works<service_peer>(works);
  for (const sleep_end end : {sleep_end::due, sleep_end::cancelled}) {
    works[end == sleep_end::due ? "sleepers_woken" : "sleepers_cancelled"] = [end](settings given) {
      return [given, end] { return sleeping_coroutines(given, end); };
    };
  }
  works["keys_used_once"] = [](settings given) {
    return [given] { return keys_used_once(given); };
  };
  works["fan_out"] = coroutine_fan_out<service_peer>;
  return works;
}

std::string runner_version() { return BENCH_TINE; }

}  // namespace bench
