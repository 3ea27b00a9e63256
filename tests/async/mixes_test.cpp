// Random mixes of every kind of work: all of it ends, the threads stay within their bounds, and the
// pool has exactly its places afterwards.

#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <random>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "support/process.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;
using action = std::function<void()>;

/// A tree of work, drawn from a seed as it runs.
class random_mix {
 public:
  explicit random_mix(executor& pool) : pool_(pool) {}

  void run(unsigned seed, int depth) {
    std::mt19937 random(seed);
    const auto child = [&] {
      ++unfinished_;
      return action{[this, next = static_cast<unsigned>(random()), depth] {
        run(next, depth - 1);
        --unfinished_;
      }};
    };
    switch (depth == 0 ? random() % 3 : 3 + random() % 7) {
      case 0:
        return;
      case 1:
        return std::this_thread::sleep_for(std::chrono::microseconds(random() % 2000));
      case 2:
        return waiting([] { managed_block([] { std::this_thread::sleep_for(100us); }); });
      case 3:
        post(pool_, child());
        return post(pool_, child());
      case 4:
        return waiting([&] { submit(pool_, child()).get(); });
      case 5:
        return waiting([&] { submit_after(pool_, 100us, child()).get(); });
      case 6:
        return waiting([&] { join(child(), child()); });
      case 7:
        return waiting([&] {
          task_group group;
          group.fork(child());
          group.fork(child());
          group.join();
        });
      default:
        calls_ += 2;
        return waiting([&] {
          const std::future<void> first = tine::async(pool_, child());
          const std::future<void> second = tine::async(pool_, child());
        });
    }
  }

  [[nodiscard]] bool has_ended() const { return unfinished_ == 0; }

  /// One for each call, and one for each wait that was in progress at once.
  [[nodiscard]] int threads_owed() const { return calls_ + waits_.peak(); }

 private:
  void waiting(const action& wait) {
    waits_.enter();
    wait();
    waits_.leave();
  }

  executor& pool_;
  std::atomic<int> unfinished_{0};
  std::atomic<int> calls_{0};
  peak_counter waits_;
};

void expect_exactly_these_places(executor& pool, int places) {
  occupation all_places(pool, places);
  const std::future<void> unhindered = tine::async(pool, action{nothing});
  future<void> one_too_many = submit(pool, action{nothing});
  unhindered.wait();
  EXPECT_EQ(one_too_many.wait_for(2ms), std::future_status::timeout);
  all_places.release();
  one_too_many.get();
}

TEST(random_mixes, end_within_their_threads_and_leave_the_pool_its_places) {
  for (unsigned seed = 1; seed <= static_cast<unsigned>(sized(40, 5000)); ++seed) {
    SCOPED_TRACE(seed);
    const int threads = 1 << seed % 4;
    executor_options options = with_threads(threads);
    options.rescue_blocked = false;
    work_stealing_pool pool(options);
    random_mix mix(pool);
    std::vector<std::jthread> callers;
    for (unsigned caller = 0; caller <= seed % 3; ++caller) {
      callers.emplace_back([&, caller] { mix.run(8 * seed + caller, 6); });
    }
    callers.clear();
    wait_until([&] { return mix.has_ended(); });
    pool.wait_idle();
    EXPECT_LE(pool.stats().peak_threads, threads + mix.threads_owed());
    expect_exactly_these_places(pool, threads);
  }
}

}  // namespace
}  // namespace tine::test
