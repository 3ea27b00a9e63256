#pragma once

/// @file
/// tine::registry, the process's executors by tag.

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

/// Returns the process's one executor_registry. It is never destroyed, so static destructors can
/// use it.
TINE_API executor_registry& registry();

/// The process's executors, each under a tag. Get it from tine::registry(). Every member is
/// thread-safe.
///
/// Environment variables such as `TINE_COMPUTE_THREADS` override the options given in code. A bad
/// value makes each use of its tag throw std::invalid_argument, so no task is accepted.
class TINE_API executor_registry {
 public:
  /// The registry cannot be copied or moved. Keep the reference that tine::registry() returns.
  executor_registry(const executor_registry&) = delete;

  /// The registry cannot be assigned to.
  executor_registry& operator=(const executor_registry&) = delete;

  /// Returns the executor that is registered as `name`. The reference stays valid for the life of
  /// the process.
  ///
  /// Throws std::invalid_argument if the tag is unknown, with a list of the known ones, or if one
  /// of the tag's environment variables is bad.
  executor& get(const tag& name);

  /// Replaces the options of the executor that is registered as `name`. Call it before that
  /// executor's first task.
  ///
  /// Throws std::logic_error once the executor has been given work. Throws std::invalid_argument if
  /// the tag is unknown, an option is out of range, or one of the tag's environment variables is
  /// bad.
  void configure(const tag& name, const executor_options& options) {
    configure_from(name, detail::options_view(options));
  }

  /// Registers the executor `added` under the new tag `name`, whose environment variables then
  /// apply to it.
  ///
  /// Throws std::invalid_argument if `added` is null, the registry is full, the tag is taken, or
  /// the tag's variables are bad or would collide with another tag's. Throws std::logic_error if
  /// any of those variables is set and the executor is already in use.
  void add(const tag& name, const std::shared_ptr<executor>& added);

  /// Returns every registered tag: the built-in ones, and then the added ones in the order in which
  /// they were added.
  [[nodiscard]] TINE_BY_CONTAINER_MODE std::vector<tag> tags() const {
    std::vector<tag> names;
    read_tags([&](const tag& name) { names.push_back(name); });
    return names;
  }

  /// Returns the executor_stats of each registered executor, in the order of tags(). It starts no
  /// thread. Throws std::invalid_argument if a tag has a bad environment variable.
  [[nodiscard]] std::vector<executor_stats> stats() const {
    std::vector<executor_stats> all;
    read_tags([&](const tag& name) { all.push_back(registry().get(name).stats()); });
    return all;
  }

  /// Shuts every registered executor down, and blocks until their tasks have ended.
  ///
  /// New tasks are refused at once, except those that a registered executor's task hands to a
  /// registered executor. Throws std::system_error if it is called from a task or a thread hook of
  /// a registered executor, or from the destructor of something that a cancelled task had captured,
  /// since it would wait for itself.
  void shutdown();

  /// Shuts every registered executor down, and blocks until their tasks have ended or `timeout` has
  /// passed.
  ///
  /// New tasks are refused at once, except those that a registered executor's task hands to a
  /// registered executor. It returns the number of tasks left, which go on running, plus what this
  /// call cut off: delayed tasks, sleeps, and coroutines and continuations that were still waiting.
  /// Call it again to wait for the tasks.
  ///
  /// Throws std::system_error if it is called from a task or a thread hook of a registered
  /// executor, or from the destructor of something that a cancelled task had captured, since it
  /// would wait for itself.
  template <class Rep, class Period>
  std::size_t shutdown(std::chrono::duration<Rep, Period> timeout) {
    return shutdown_within(detail::clamp_timeout(timeout));
  }

  /// Lets all accepted work finish and then shuts every registered executor down, blocking for at
  /// most `timeout`.
  ///
  /// New tasks from outside are refused at once, and periodic tasks stop. Unlike shutdown(), it
  /// also waits for suspended coroutines, continuations and delayed tasks. It returns 0 once the
  /// executors have shut down, or after `timeout`, how many pieces of work are left. Those go on;
  /// call it again to wait for them. `shutdown(0s)` drops those that are delayed or suspended.
  /// Nothing stops a running task.
  ///
  /// Throws std::system_error if it is called from a task or a thread hook of a registered
  /// executor, or from the destructor of something that a cancelled task had captured, since it
  /// would wait for itself.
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
