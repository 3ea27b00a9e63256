// Options, tasks and counters that many suites need.

#pragma once

#include <atomic>
#include <cstddef>
#include <latch>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <vector>

#include <tine/executor.hpp>
#include <tine/executor_options.hpp>
#include <tine/post.hpp>

namespace tine::test {

inline executor_options with_threads(int threads) {
  executor_options options;
  options.threads = threads;
  return options;
}

/// Options that forbid spare threads.
inline executor_options with_exactly(int threads) {
  executor_options options = with_threads(threads);
  options.max_threads = threads;
  return options;
}

/// 0, 1, ..., count - 1.
inline std::vector<int> first_integers(int count) {
  std::vector<int> integers(static_cast<std::size_t>(count));
  std::iota(integers.begin(), integers.end(), 0);
  return integers;
}

inline void nothing() {}

/// A capture that calls `action` when its last copy is destroyed.
template <class Action>
std::shared_ptr<void> on_destruction(Action action) {
  return {nullptr, [action](void* /*nothing*/) { action(); }};
}

[[noreturn]] inline void throw_error(const char* message) { throw std::runtime_error(message); }

/// Keeps `count` threads of an executor asleep in a task, unannounced, until it is released or
/// destroyed. The constructor returns once they all are.
class occupation {
 public:
  occupation(executor& target, int count) : shared_(std::make_shared<latches>(count)) {
    for (int task = 0; task < count; ++task) {
      post(target, [shared = shared_] {
        shared->started.count_down();
        shared->released.wait();
      });
    }
    shared_->started.wait();
  }
  ~occupation() { release(); }
  occupation(const occupation&) = delete;
  occupation& operator=(const occupation&) = delete;

  void release() {
    if (!shared_->released.try_wait()) {
      shared_->released.count_down();
    }
  }

 private:
  struct latches {
    explicit latches(int count) : started(count) {}
    std::latch started;
    std::latch released{1};
  };

  std::shared_ptr<latches> shared_;
};

/// The most threads that were ever between enter() and leave() at once.
class peak_counter {
 public:
  void enter() {
    const int now = ++inside_;
    int peak = peak_.load();
    while (peak < now && !peak_.compare_exchange_weak(peak, now)) {
    }
  }
  void leave() { --inside_; }
  [[nodiscard]] int peak() const { return peak_.load(); }

 private:
  std::atomic<int> inside_{0};
  std::atomic<int> peak_{0};
};

}  // namespace tine::test
