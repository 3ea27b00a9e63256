#pragma once

// Tasks handed in from outside. A Peer is built from a thread count, and has either or both of:
//   call(fn)  returns a future of fn's result
//   post(fn)  returns nothing
// Task i yields i, so every work here adds up the numbers below its size.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <future>
#include <memory>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "harness/harness.hpp"
#include "harness/process.hpp"
#include "works/tally.hpp"

namespace bench {

/// Makes the calls `first` to `last - 1`, then gets them all.
template <class Peer, class Body>
std::uint64_t call_then_get(Peer& peer, std::size_t first, std::size_t last, Body body) {
  const auto call = [&](std::uint64_t index) {
    return peer.call([body, index] {
      body(index);
      return index;
    });
  };
  if (last - first == 1) {
    return call(first).get();
  }
  std::vector<decltype(call(0))> futures;
  futures.reserve(last - first);
  for (std::size_t index = first; index < last; ++index) {
    futures.push_back(call(index));
  }
  std::uint64_t sum = 0;
  for (auto& future : futures) {
    sum += std::move(future).get();
  }
  return sum;
}

inline constexpr auto do_nothing = [](std::size_t /*index*/) {};
inline constexpr auto sleep_100_ms = [](std::size_t /*index*/) {
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
};

template <class Peer, std::size_t Batch>
sampler calls_in_batches(settings given) {
  return timed({[peer = std::make_shared<Peer>(given.threads), calls = given.size] {
    std::uint64_t sum = 0;
    for (std::size_t first = 0; first < calls; first += Batch) {
      sum += call_then_get(*peer, first, std::min(first + Batch, calls), do_nothing);
    }
    return sum;
  }});
}

/// The median round trip, after a pause in which the peer's threads can park. The CPU time is the
/// mean of a call and its pause.
template <class Peer>
sampler parked_calls(settings given) {
  return [peer = std::make_shared<Peer>(given.threads), calls = given.size] {
    std::uint64_t sum = 0;
    std::vector<double> trips;
    const double cpu_before = process_cpu_seconds();
    for (std::size_t index = 0; index < calls; ++index) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      const auto start = clock::now();
      sum += call_then_get(*peer, index, index + 1, do_nothing);
      trips.push_back(seconds_since(start));
    }
    const double cpu_seconds = (process_cpu_seconds() - cpu_before) / static_cast<double>(calls);
    return sample{sum, {{"seconds", quantile(trips, 0.5)}, {"cpu_seconds", cpu_seconds}}};
  };
}

template <class Peer>
sampler sleeping_calls(settings given) {
  return timed({[peer = std::make_shared<Peer>(given.threads), calls = given.size] {
    return call_then_get(*peer, 0, calls, sleep_100_ms);
  }});
}

/// Each call uses 100 µs of CPU time, part of it to count the process's threads.
template <class Peer>
sampler computing_calls(settings given) {
  return [peer = std::make_shared<Peer>(given.threads), calls = given.size] {
    std::vector<int> threads_seen(calls + 1);
    const auto compute = [&](std::size_t index) {
      const double end = thread_cpu_seconds() + 100e-6;
      threads_seen[index] = extra_threads();
      while (thread_cpu_seconds() < end) {
      }
    };
    sample result = measure({[&] { return call_then_get(*peer, 0, calls, compute); }});
    result.metrics["peak_threads"] = *std::max_element(threads_seen.begin(), threads_seen.end());
    return result;
  };
}

template <class Peer, std::size_t Producers>
sampler posts(settings given) {
  return timed({[peer = std::make_shared<Peer>(given.threads), tasks = given.size] {
    std::vector<std::jthread> producers;
    producers.reserve(Producers);
    for (std::size_t first = 0; first < Producers; ++first) {
      producers.emplace_back([&target = *peer, first, tasks] {
        for (std::size_t index = first; index < tasks; index += Producers) {
          target.post([index] { tally::record(index); });
        }
      });
    }
    producers.clear();
    return tally::await(tasks);
  }});
}

/// Posts one task every millisecond. The CPU share is the whole process's, of one core.
template <class Peer>
sampler ticks(settings given) {
  return [peer = std::make_shared<Peer>(given.threads), tasks = given.size] {
    std::vector<double> delays(tasks);
    const double cpu_before = process_cpu_seconds();
    const auto start = clock::now();
    for (std::size_t index = 0; index < tasks; ++index) {
      peer->post([&delays, index, posted = clock::now()] {
        delays[index] = seconds_since(posted);
        tally::record(index);
      });
      std::this_thread::sleep_until(start + std::chrono::milliseconds(index + 1));
    }
    const std::uint64_t sum = tally::await(tasks);
    const double cpu_share = (process_cpu_seconds() - cpu_before) / seconds_since(start);
    return sample{sum,
                  {{"median_delay_seconds", quantile(delays, 0.5)},
                   {"p99_delay_seconds", quantile(delays, 0.99)},
                   {"cpu_share", cpu_share}}};
  };
}

template <class Peer>
void add_call_works(catalog& works) {
  works["call_each"] = calls_in_batches<Peer, 1>;
  works["call_batch"] = calls_in_batches<Peer, 100>;
  works["call_parked"] = parked_calls<Peer>;
}

/// The works that need a thread per call, or something as good.
template <class Peer>
void add_migration_works(catalog& works) {
  works["sleeping_calls"] = sleeping_calls<Peer>;
  works["computing_calls"] = computing_calls<Peer>;
}

template <class Peer>
void add_post_works(catalog& works, const std::string& prefix = "") {
  works[prefix + "post_1"] = posts<Peer, 1>;
  works[prefix + "post_4"] = posts<Peer, 4>;
  works[prefix + "tick"] = ticks<Peer>;
}

}  // namespace bench
