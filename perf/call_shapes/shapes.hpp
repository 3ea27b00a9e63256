#pragma once

// The shapes of load on which tine::async is compared with std::async. An Async is a callable that
// starts a call and returns its std::future. Each call yields 1, so a shape returns its count.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <future>
#include <string>
#include <thread>
#include <vector>

#include "harness/process.hpp"

namespace bench {

struct call_shape {
  std::string name;
  int calls;  ///< Of all callers together. A multiple of every number of callers.
  std::function<int(int calls)> run_one_caller;
};

inline void compute_for(std::chrono::duration<double> time) {
  for (const double end = thread_cpu_seconds() + time.count(); thread_cpu_seconds() < end;) {
  }
}

template <class Async, class Body>
int start_all_then_get(int calls, Body body) {
  std::vector<std::future<int>> futures;
  futures.reserve(static_cast<std::size_t>(calls));
  for (int index = 0; index < calls; ++index) {
    futures.push_back(Async{}([body, index] { return body(index), 1; }));
  }
  int ended = 0;
  for (std::future<int>& future : futures) {
    ended += future.get();
  }
  return ended;
}

/// Makes `calls` calls, each of which makes half of those that are left.
template <class Async>
int call_in_a_tree(int calls) {
  const auto start = [](int size) {
    return Async{}([size] { return 1 + call_in_a_tree<Async>(size - 1); });
  };
  if (calls <= 1) {
    return calls == 0 ? 0 : start(1).get();
  }
  std::future<int> left = start(calls / 2);
  std::future<int> right = start(calls - calls / 2);
  const int on_the_left = left.get();
  return on_the_left + right.get();
}

template <class Async>
int call_one_at_a_time(int calls, bool polls) {
  int ended = 0;
  while (calls-- > 0) {
    std::future<int> future = Async{}([] { return 1; });
    while (polls && future.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
    }
    ended += future.get();
  }
  return ended;
}

template <class Async>
std::vector<call_shape> call_shapes() {
  using namespace std::chrono_literals;
  using std::this_thread::sleep_for;
  const auto in_a_batch = [](auto body) {
    return [body](int calls) { return start_all_then_get<Async>(calls, body); };
  };
  const auto meeting = [](auto pause) {
    return [pause](int calls) {
      std::atomic<int> arrived{0};
      return start_all_then_get<Async>(calls, [&](int /*index*/) {
        for (++arrived; arrived < calls;) {
          pause();
        }
      });
    };
  };
  return {
      {"empty", 1024, in_a_batch([](int) {})},
      {"empty, one at a time", 256,
       [](int calls) { return call_one_at_a_time<Async>(calls, false); }},
      {"empty, polled for", 64, [](int calls) { return call_one_at_a_time<Async>(calls, true); }},
      {"computing 500 µs", 512, in_a_batch([](int) { compute_for(500us); })},
      {"computing 20 ms", 64, in_a_batch([](int) { compute_for(20ms); })},
      {"sleeping 50 ms", 512, in_a_batch([](int) { sleep_for(50ms); })},
      {"nap, then compute", 192, in_a_batch([](int) { sleep_for(10ms), compute_for(1ms); })},
      {"recursive", 2048, call_in_a_tree<Async>},
      {"spinning until all start", 64, meeting([] {})},
      {"yielding until all start", 64, meeting([] { std::this_thread::yield(); })},
      {"mixed", 384, in_a_batch([](int index) {
         index % 3 == 0 ? sleep_for(10ms) : compute_for(index % 3 == 1 ? 1ms : 0ms);
       })},
  };
}

}  // namespace bench
