#pragma once

#include <atomic>
#include <cstdint>

#include <tine/errors.hpp>
#include <tine/executor.hpp>
#include <tine/future.hpp>
#include <tine/post.hpp>

#include "scenarios/scenario.hpp"

namespace tine::model {

/// More timeouts than any scenario needs.
inline constexpr int plenty = 100;

/// False if the task was cancelled.
inline bool succeeds(future<void> result) try {
  result.get();
  return true;
} catch (const task_cancelled&) {
  return false;
}

/// Returns once `threads` tasks have been running at the same time, and are ending.
inline void occupy(executor& target, std::uint32_t threads) {
  countdown meeting(threads);
  countdown ends(threads);
  for (std::uint32_t posted = 0; posted < threads; ++posted) {
    post(target, [&] {
      meeting.meet();
      ends.arrive();
    });
  }
  ends.wait();
}

/// Once `target` is idle, a second task must wait for the first, though there may be spares.
inline void expect_one_at_a_time(executor& target) {
  target.wait_idle();
  countdown release;
  std::atomic<int> started{0};
  for (int posted = 0; posted < 2; ++posted) {
    post(target, [&] {
      ++started;
      release.wait();
    });
  }
  await_stillness();
  EXPECT(started == 1);
  release.arrive();
  target.wait_idle();
}

}  // namespace tine::model
