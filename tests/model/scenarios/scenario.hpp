#pragma once

// What scenarios are written with. A scenario fails if an expectation does, and also on a deadlock,
// a data race, a use after free, a leaked task, a crash or a thread that never ends.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>

#include <tine/executor_options.hpp>

#include "checker/model.hpp"

#define ADD_SCENARIO(group, name, ...)                                              \
  void group##_##name();                                                            \
  const bool group##_##name##_is_added =                                            \
      ::tine::model::add_scenario({#group "." #name, group##_##name, __VA_ARGS__}); \
  void group##_##name()

#define SCENARIO(group, name, departures) ADD_SCENARIO(group, name, departures, 1, "")

/// One that draws its own program, and so needs many seeds.
#define VARYING_SCENARIO(group, name, weight) ADD_SCENARIO(group, name, 0, weight, "")

/// One that counts the work of an operation, and so runs only under the default schedule.
#define COUNTING_SCENARIO(group, name) ADD_SCENARIO(group, name, 0, 0, "")

/// The same, with dozens of threads.
#define WIDE_SCENARIO(group, name) ADD_SCENARIO(group, name, 0, 0, "", true)

/// One with a fault in it, which the search must find.
#define FAULTY_SCENARIO(group, name, departures, failure) \
  ADD_SCENARIO(group, name, departures, 1, failure)

#define EXPECT(condition) ((condition) ? void() : ::tine::model::fail("expected " #condition))

namespace tine::model {

/// A thread of the scenario's own, which is joined when this goes.
class spawn {
 public:
  spawn(std::string_view name, std::function<void()> body)
      : body_(std::move(body)),
        id_(start_thread(
            name, [](void* self) { static_cast<spawn*>(self)->body_(); }, this)) {}
  spawn(const spawn&) = delete;
  spawn& operator=(const spawn&) = delete;
  ~spawn() { join_thread(id_); }

 private:
  std::function<void()> body_;
  thread_id id_;
};

/// A latch. The executor is not told of a wait on it.
class countdown {
 public:
  explicit countdown(std::uint32_t count = 1) noexcept : left_(count) {}

  /// Release: pairs with wait().
  void arrive() noexcept {
    if (left_.fetch_sub(1, std::memory_order_release) == 1) {
      wake_all(&left_);
    }
  }

  void wait() const noexcept {
    while (const std::uint32_t left = left_.load(std::memory_order_acquire)) {
      sleep_on(&left_, left, never);
    }
  }

  void meet() noexcept {
    arrive();
    wait();
  }

 private:
  std::atomic<std::uint32_t> left_;
};

/// Something to be done exactly once. It is plain data, so the race detector also checks that
/// whatever carries it between threads orders them.
class chore {
 public:
  // Not inlined: Clang 19 leaves out the hooks for some accesses to a function's own variables.
  __attribute__((noinline)) void run() noexcept { EXPECT(++runs_ == 1); }
  [[nodiscard]] __attribute__((noinline)) bool has_run() const noexcept { return runs_ == 1; }

  chore* next = nullptr;  ///< For the submission queue.

 private:
  int runs_ = 0;
};

inline void run_if_any(chore* taken) noexcept {
  if (taken != nullptr) {
    taken->run();
  }
}

/// Its chores must all have run by the time it goes.
template <std::size_t Count>
struct chores : std::array<chore, Count> {
  ~chores() {
    for (const chore& each : *this) {
      EXPECT(each.has_run());
    }
  }
};

/// Options under which nothing but the wake-up protocol gets a task a thread.
inline executor_options with_threads(int threads) {
  executor_options options;
  options.threads = threads;
  options.rescue_blocked = false;
  options.stall_after = std::chrono::seconds(0);
  return options;
}

}  // namespace tine::model
