#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <vector>

#include <tine/detail/boundary.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/destination.hpp>
#include <tine/detail/record_views.hpp>
#include <tine/detail/timeout.hpp>
#include <tine/executor.hpp>
#include <tine/executor_options.hpp>
#include <tine/executor_stats.hpp>
#include <tine/tag.hpp>

namespace tine {

class executor_registry;

/// The process's one registry. It is never destroyed, so static destructors can use it.
TINE_API executor_registry& registry();

/// Executors by tag. Every member is thread-safe.
///
/// Environment variables such as TINE_COMPUTE_THREADS override the options given in code. A bad
/// value makes each use of its tag throw std::invalid_argument, so no task is accepted.
class TINE_API executor_registry {
 public:
  executor_registry(const executor_registry&) = delete;
  executor_registry& operator=(const executor_registry&) = delete;

  /// The reference stays valid for the life of the process. An unknown tag throws
  /// std::invalid_argument, which lists the known ones.
  executor& get(const tag& name);

  /// Replaces an executor's options. Once it has been given work this throws std::logic_error.
  void configure(const tag& name, const executor_options& options) {
    configure_from(name, detail::options_view(options));
  }

  /// Registers an executor under a new tag. Throws std::invalid_argument if the tag is taken or
  /// its environment variables would collide with another tag's.
  void add(const tag& name, const std::shared_ptr<executor>& added);

  /// The built-in tags, then the added ones in the order they were added.
  [[nodiscard]] TINE_BY_CONTAINER_MODE std::vector<tag> tags() const {
    std::vector<tag> names;
    read_tags([&](const tag& name) { names.push_back(name); });
    return names;
  }

  /// The counts of each executor, in the order of tags(). Starts nothing.
  [[nodiscard]] std::vector<executor_stats> stats() const {
    std::vector<executor_stats> all;
    read_tags([&](const tag& name) { all.push_back(registry().get(name).stats()); });
    return all;
  }

  /// Shuts every executor down, and waits. New tasks are refused at once, except those that a
  /// registered executor's task hands to any registered executor. Throws std::system_error if
  /// called from such a task, or from a hook of such an executor.
  void shutdown();

  /// As shutdown(), but waits no longer than `timeout`. Returns the number of tasks left, which
  /// go on running, plus what this call cut off: delayed tasks, sleeps, and coroutines and
  /// continuations that were still waiting. Call it again to wait for the tasks.
  template <class Rep, class Period>
  std::size_t shutdown(std::chrono::duration<Rep, Period> timeout) {
    return shutdown_within(detail::clamp_timeout(timeout));
  }

  /// Refuses new tasks as shutdown() does, but lets all accepted work finish: suspended coroutines,
  /// continuations, delayed tasks and their timers too. Only periodic tasks stop at once. Returns 0
  /// once the executors have shut down, or after `timeout` how many pieces of work are left. Those
  /// go on; call it again to wait for them, or shutdown() to cut them off. Throws as shutdown().
  template <class Rep, class Period>
  std::size_t drain(std::chrono::duration<Rep, Period> timeout) {
    return drain_within(detail::clamp_timeout(timeout));
  }

 private:
  friend executor_registry& registry();

  executor_registry() = default;
  ~executor_registry() = default;
  std::size_t shutdown_within(std::chrono::nanoseconds timeout);
  std::size_t drain_within(std::chrono::nanoseconds timeout);
  void configure_from(const tag& name, const detail::options_view& options);
  void read_tags(const detail::receiver<tag>& receive) const;
};

namespace detail {

inline executor& resolve(executor& target) noexcept { return target; }
inline executor& resolve(const tag& target) { return registry().get(target); }

/// Well-formed only for a tag, an executor or a queue.
template <class Target>
using if_target = decltype(detail::resolve(std::declval<Target>()));

}  // namespace detail
}  // namespace tine
