#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include <tine/errors.hpp>
#include <tine/executor.hpp>
#include <tine/future.hpp>
#include <tine/join.hpp>
#include <tine/post.hpp>
#include <tine/work_stealing_pool.hpp>

#include "io/timers.hpp"
#include "scenarios/scenario.hpp"

namespace tine::model {

/// More timeouts than any scenario needs.
inline constexpr int plenty = 100;

/// Ends the timer thread with the scenario.
struct timer_session {
  timer_session() = default;
  timer_session(const timer_session&) = delete;
  timer_session& operator=(const timer_session&) = delete;
  ~timer_session() { detail::stop_timer_thread(); }
};

/// What the calling thread reads and writes in `operation`, but for its thread-locals.
inline std::vector<logged_access> accesses_of(const std::function<void()>& operation) {
  constexpr std::size_t room = 4'000;
  std::vector<logged_access> log(room);
  start_access_log(log);
  operation();
  log.resize(end_access_log());
  return log;
}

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

/// A worker's first fork makes its deque. It does not take the inline path, or count towards
/// hiding.
inline void make_the_deque() {
  join([] {}, [] {});
}

/// Calls `body` on a worker that has made its deque. The pool's other workers stay busy until it
/// counts down its argument.
template <class Body>
void beside_busy_thieves(int thieves, Body body) {
  countdown all_busy(static_cast<std::uint32_t>(thieves));
  countdown free_the_thieves;
  work_stealing_pool pool(with_threads(thieves + 1));
  for (int posted = 0; posted < thieves; ++posted) {
    post(pool, [&] {
      all_busy.arrive();
      free_the_thieves.wait();
    });
  }
  all_busy.wait();
  post(pool, [&] {
    make_the_deque();
    body(free_the_thieves);
  });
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
