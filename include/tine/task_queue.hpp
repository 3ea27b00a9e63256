#pragma once

/// @file
/// tine::task_queue and tine::keyed_queue, which limit and order the tasks that go to an executor.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <tine/detail/boundary.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/destination.hpp>
#include <tine/detail/key_table.hpp>
#include <tine/registry.hpp>

namespace tine {

/// The settings of a task_queue or a keyed_queue, whose constructor throws std::invalid_argument
/// for a value below 1.
struct queue_options {
  /// How many of the queue's tasks may have started and not ended.
  ///
  /// A task counts while it waits, and so does a suspended coroutine. The default for a task_queue
  /// is its target's parallelism; a keyed_queue has no limit by default.
  std::optional<std::int64_t> limit = std::nullopt;

  /// The queue's share of the tasks that its target starts, relative to the other queues that have
  /// a task ready there. It is from 1 to 1,000,000.
  int weight = 1;

  /// How many tasks may wait in the queue to start. Beyond that, a submission throws
  /// rejected_execution. There is no bound by default.
  std::optional<std::int64_t> capacity = std::nullopt;
};

namespace detail {

TINE_API queue_ref make_queue(destination target, const queue_options& options);
TINE_API queue_ref make_keyed_queue(destination target, const queue_options& options,
                                    std::unique_ptr<key_table> keys);
TINE_API std::size_t count_waiting(queue_node& queue);
TINE_API std::size_t count_running(queue_node& queue);

}  // namespace detail

template <class Key, class Hash = std::hash<Key>, class Equal = std::equal_to<Key>>
class TINE_BY_CONTAINER_MODE keyed_queue;

/// A queue that passes tasks on to an executor, in order and no more than queue_options::limit at a
/// time.
///
/// It has no threads of its own. Give it work as you would a tag. Every const member is
/// thread-safe, and using a queue that was moved from throws std::logic_error.
///
/// Copies refer to the same queue. Destroying the last does not wait: the tasks that it has
/// accepted still run, under its limit. A task that waits for a later one of its own queue still
/// counts against the limit, and so may wait for ever.
///
///   tine::task_queue database{tine::io, options};
///   tine::future<Rows> rows = tine::submit(database, query);
class task_queue : public detail::queue_target {
 public:
  /// Makes a queue with the default queue_options in front of `target`, a tag or an executor.
  ///
  /// `task_queue{other_queue}` is a copy, and so the same queue; to put a new queue in front of
  /// another, pass options too. Throws std::invalid_argument for an unknown tag.
  template <class Target, class = detail::if_target<Target>,
            class = std::enable_if_t<!std::is_same_v<std::decay_t<Target>, task_queue>>>
  explicit task_queue(Target&& target) : task_queue(target, queue_options()) {}

  /// Makes a queue with `options` in front of `target`.
  ///
  /// `target` is a tag, an executor, or another queue, whose limit and capacity then apply too.
  /// Throws std::invalid_argument for an unknown tag or an option that is out of range.
  template <class Target, class = detail::if_target<Target>>
  task_queue(Target&& target, const queue_options& options)
      : queue_target(detail::make_queue(detail::resolve(target), options)) {}

  /// Returns how many tasks wait to start at this moment, including those of the queues that target
  /// this one.
  [[nodiscard]] std::size_t waiting() const {
    return detail::count_waiting(detail::resolve(*this));
  }

  /// Returns how many tasks count against the queue's limit at this moment. A task still counts for
  /// an instant after its future is ready.
  [[nodiscard]] std::size_t running() const {
    return detail::count_running(detail::resolve(*this));
  }

 private:
  template <class, class, class>
  friend class keyed_queue;

  explicit task_queue(detail::queue_ref of_key) noexcept : queue_target(std::move(of_key)) {}
};

/// A queue for each key: the tasks of one key run one at a time and in order, and those of
/// different keys run in parallel, with equal shares.
///
/// A key with no task costs no memory. Every const member is thread-safe, and using a keyed_queue
/// that was moved from throws std::logic_error. Copies refer to the same queues. Destroying the
/// last does not wait, and the tasks that it has accepted still run.
///
///   tine::keyed_queue<AccountId> accounts{tine::compute};
///   tine::submit(accounts[id], update);
template <class Key, class Hash, class Equal>
class TINE_BY_CONTAINER_MODE keyed_queue {
  using table = detail::key_table_of<Key, Hash, Equal>;

 public:
  /// Makes a queue for each key in front of `target`, which is a tag, an executor or a task_queue.
  ///
  /// `options` apply to all keys together. Throws std::invalid_argument for an unknown tag or an
  /// option that is out of range.
  template <class Target, class = detail::if_target<Target>>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): a keyed_queue is no target
  explicit keyed_queue(Target&& target, const queue_options& options = {})
      : keyed_queue(detail::resolve(target), options, std::make_unique<table>()) {}

  /// Returns the task_queue of `key`, which has a limit of 1, to be used as a target. The key stays
  /// in memory while the returned queue lives.
  task_queue operator[](const Key& key) const {
    queue_node& all = detail::resolve(all_keys_);
    return task_queue(keys_->find_or_make(all, key));
  }

  /// Returns how many keys are in use at this moment, by a task or by a queue from `operator[]`.
  [[nodiscard]] std::size_t size() const {
    detail::resolve(all_keys_);
    return keys_->size();
  }

  /// How many tasks wait to start at this moment, under all keys.
  [[nodiscard]] std::size_t waiting() const { return all_keys_.waiting(); }

  /// How many keys have a task that has started and not ended, at this moment.
  [[nodiscard]] std::size_t running() const { return all_keys_.running(); }

 private:
  using queue_node = detail::queue_node;

  keyed_queue(detail::destination target, const queue_options& options, std::unique_ptr<table> keys)
      : keys_(keys.get()), all_keys_(detail::make_keyed_queue(target, options, std::move(keys))) {}

  table* keys_;  // The queue owns it, since its tasks may outlast this object.
  task_queue all_keys_;
};

}  // namespace tine
