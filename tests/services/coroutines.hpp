// Small coroutines and futures that the suite's tests share.

#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <latch>
#include <memory>
#include <stdexcept>
#include <utility>

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "support/capture.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {

using std::chrono_literals::operator""h;
using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""ns;
using std::chrono_literals::operator""s;

/// Longer than any test, so a wait for it ends only by a cancellation.
inline constexpr std::chrono::hours an_age{1};

template <class T>
task<T> awaiting(future<T> awaited) {
  co_return co_await awaited;
}

inline task<int> giving(int value) { co_return value; }

inline task<int> failing(const char* message) {
  throw_error(message);
  co_return 0;
}

inline future<int> failed(const char* message) {
  return make_failed_future<int>(std::make_exception_ptr(std::runtime_error(message)));
}

/// Sleeps until it is cancelled, then tidies up until it is let go, and only then unwinds.
class slow_to_unwind {
 public:
  task<int> run() {
    const auto borrows = on_destruction([this] { has_unwound = true; });
    started.count_down();
    std::exception_ptr cancellation;
    try {
      co_await sleep_for(an_age);
    } catch (const task_cancelled&) {
      cancellation = std::current_exception();
    }
    cancelled.count_down();
    co_await uncancellable(let_go.get_future());
    std::rethrow_exception(std::exchange(cancellation, nullptr));
  }

  /// Expects `result` to stay unready for as long as the coroutine has not unwound.
  template <class T>
  void expect_to_hold_up(const future<T>& result) {
    cancelled.wait();
    EXPECT_FALSE(result.is_ready());
    let_go.set_value();
    result.wait();
    EXPECT_TRUE(has_unwound);
  }

  std::latch started{1};
  std::latch cancelled{1};
  promise<void> let_go;
  std::atomic<bool> has_unwound{false};
};

inline void wait_until_tasks_are_refused() {
  wait_until(
      [] { return message_of<rejected_execution>([] { post(nothing); }) != "nothing was thrown"; });
}

inline queue_options limited_to(int limit) {
  queue_options options;
  options.limit = limit;
  return options;
}

}  // namespace tine::test
