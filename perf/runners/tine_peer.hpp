#pragma once

#include <cstddef>
#include <cstdint>
#include <future>
#include <utility>

#include <tine/tine.hpp>

#include "harness/process.hpp"

namespace bench {

inline tine::executor_options with_threads(int threads) {
  tine::executor_options options;
  options.threads = threads;
  return options;
}

inline tine::executor_options capped_at(int threads) {
  tine::executor_options options = with_threads(threads);
  options.max_threads = threads;
  return options;
}

/// `compute`, with its defaults but for a thread count other than the number of CPUs.
struct tine_peer {
  explicit tine_peer(int threads) {
    if (!is_default_count(threads)) {
      tine::registry().configure(tine::compute, with_threads(threads));
    }
  }

  static auto enter(const auto& root) { return tine::submit(root).get(); }
  static auto call(auto task) { return tine::async(std::launch::async, std::move(task)); }
  static void post(auto task) { tine::post(std::move(task)); }
  static tine::executor_stats stats() { return tine::registry().get(tine::compute).stats(); }

  static std::uint64_t add_both(auto left, auto right) {
    const auto [first, second] = tine::join(std::move(left), std::move(right));
    return first + second;
  }

  static void fork_each(std::size_t count, const auto& body) {
    tine::task_group group;
    for (std::size_t index = 1; index < count; ++index) {
      group.fork([&body, index] { body(index); });
    }
    body(0);
    group.join();
  }
};

}  // namespace bench
