#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <tine/executor_options.hpp>
#include <tine/executor_stats.hpp>

namespace tine::detail {

/// No executor has more threads, whatever its options say.
inline constexpr int thread_limit = 32767;

inline constexpr std::chrono::seconds default_exit_timeout{2};

/// The parallelism of an executor that has the default size: the CPU quota, within these bounds.
struct quota_bounds {
  [[nodiscard]] int fit(std::optional<int> quota) const noexcept {
    return std::clamp(quota.value_or(most), least, most);
  }

  int least = 1;
  int most = 1;
};

/// The environment variable that set an option, by the option's name.
using option_sources = std::map<std::string, std::string, std::less<>>;

/// What a scheduler does, with every default filled in. The three executors differ only in these.
struct settings {
  std::string name;
  executor_kind kind = executor_kind::stealing;

  /// Whether workers have queues of their own, and owe calls a thread. If not, every task goes
  /// through the submission queue, one at a time.
  bool stealing = false;
  bool is_simulated =
      false;  ///< It starts no thread: a simulation takes the tasks from its queues.
  bool may_hide_forks = false;
  bool rescue_blocked = false;
  tine::local_order local_order = tine::local_order::newest_first;

  // The values at the start. pool_size has the present ones.
  int parallelism = 1;  ///< How many threads may run, not counting blocked ones.
  int min_threads = 1;  ///< Idle threads retire down to this many.
  int max_threads = 1;
  int max_threads_for_untagged_calls = 1;
  std::string threads_variable;   ///< The environment variable that set the parallelism, if any.
  bool has_default_size = false;  ///< Whether the machine has decided the parallelism.
  std::optional<quota_bounds> follows_quota;  ///< Empty if no quota could change the parallelism.

  std::chrono::nanoseconds keep_alive{};
  std::chrono::nanoseconds stall_after{};
  bool calls_can_stall = true;  ///< Whether `stall_after` applies to tine::async calls.
  std::optional<std::size_t> stack_size;
  std::optional<std::size_t> queue_capacity;
  tine::when_full when_full = tine::when_full::refuse;
  bool block_signals = false;
  std::optional<std::vector<int>> cpus;
  std::optional<int> nice;
  std::chrono::nanoseconds time_slice{};
  bool is_time_slice_asked_for = false;  ///< By an option, and not by its tag's default.
  std::function<void()> on_thread_start;
  std::function<void()> on_thread_exit;
  option_sources sources;
};

}  // namespace tine::detail
