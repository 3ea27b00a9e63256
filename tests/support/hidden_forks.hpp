// Brings a worker to the point where it keeps its forks out of its deque.

#pragma once

#include <atomic>
#include <functional>
#include <latch>

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <tine/join.hpp>
#include <tine/post.hpp>
#include <tine/submit.hpp>
#include <tine/work_stealing_pool.hpp>

#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {

inline bool kernel_has_membarrier() {
  const long commands = syscall(SYS_membarrier, MEMBARRIER_CMD_QUERY, 0U, 0);
  return commands > 0 && (commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0;
}

/// False if this worker still shows its forks after many that nobody stole.
inline bool fork_until_hiding() {
  for (int fork = 0; fork < 10'000; ++fork) {
    join(nothing, nothing);
  }
  return detail::this_fork_context->mode.load() == detail::fork_mode::hiding;
}

/// A pool of two, whose other worker computes until the owner lets it steal.
class owner_and_thief {
 public:
  /// The thief calls `before_stealing` once it has been let go.
  explicit owner_and_thief(const std::function<void()>& before_stealing = nothing) {
    post(pool_, [this, before_stealing] {
      thief_is_busy_.count_down();
      spin_until_set(thief_may_steal_);
      before_stealing();
    });
    thief_is_busy_.wait();
  }

  /// Runs `scenario`, which must call let_thief_steal(). True if it began with forks hidden.
  bool run_as_owner(const std::function<void()>& scenario) {
    const auto task = [&] {
      const bool is_hiding = fork_until_hiding();
      scenario();
      return is_hiding;
    };
    return submit(pool_, task).get();
  }

  void let_thief_steal() { thief_may_steal_ = true; }

  void wait_until_thief_is_idle() const { wait_for_count(pool_, &executor_stats::idle_threads, 1); }

  /// The owner computes, and forks no more, until the thief has run its fork.
  bool steal_from_a_long_leaf() {
    return run_as_owner([&] {
      std::atomic<bool> was_stolen{false};
      const auto leaf = [&] {
        let_thief_steal();
        spin_until_set(was_stolen);
      };
      join(leaf, [&] { was_stolen = true; });
    });
  }

 private:
  std::latch thief_is_busy_{1};
  std::atomic<bool> thief_may_steal_{false};
  work_stealing_pool pool_{with_exactly(2)};
};

}  // namespace tine::test
