#pragma once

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
  /// How many tasks may have started and not ended. A task counts while it waits, and so does a
  /// suspended coroutine. A task_queue's default is its target's parallelism; a keyed_queue has
  /// none.
  std::optional<std::int64_t> limit = std::nullopt;

  /// Its share of the target's starts, against the other queues that have a task ready there. At
  /// most 1,000,000.
  int weight = 1;

  /// How many tasks may wait to start. Past it a submission throws rejected_execution. There is no
  /// bound by default.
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

/// A target that passes tasks on to another, in order and no more than `limit` at a time. It has no
/// threads of its own. Give it work as you would a tag. Every const member is thread-safe.
///
/// Copies refer to the same queue. Destroying the last does not wait: the tasks that it has
/// accepted still run, under its limit. A task that waits for a later one of its own queue holds
/// its place meanwhile, and so may wait for ever.
///
///   tine::task_queue database{tine::io, options};
///   tine::future<Rows> rows = tine::submit(database, query);
class task_queue : public detail::queue_target {
 public:
  /// A queue with the default options on `target`, a tag or an executor.
  template <class Target, class = detail::if_target<Target>,
            class = std::enable_if_t<!std::is_same_v<std::decay_t<Target>, task_queue>>>
  explicit task_queue(Target&& target) : task_queue(target, queue_options()) {}

  /// `target` is a tag, an executor, or another queue, whose limit and capacity then apply too.
  template <class Target, class = detail::if_target<Target>>
  task_queue(Target&& target, const queue_options& options)
      : queue_target(detail::make_queue(detail::resolve(target), options)) {}

  /// How many tasks wait to start at this moment, with those of the queues that target this one.
  [[nodiscard]] std::size_t waiting() const {
    return detail::count_waiting(detail::resolve(*this));
  }

  /// How many count against the limit at this moment. A task still does for an instant after its
  /// future is ready.
  [[nodiscard]] std::size_t running() const {
    return detail::count_running(detail::resolve(*this));
  }

 private:
  template <class, class, class>
  friend class keyed_queue;

  explicit task_queue(detail::queue_ref of_key) noexcept : queue_target(std::move(of_key)) {}
};

/// A queue for each key: the tasks of one key run one at a time and in order, and those of
/// different keys in parallel, with equal shares. A key with no task costs no memory. Every const
/// member is thread-safe. Copies refer to the same queues. Destroying the last does not wait, and
/// the tasks that it has accepted still run.
///
///   tine::keyed_queue<AccountId> accounts{tine::compute};
///   tine::submit(accounts[id], update);
template <class Key, class Hash, class Equal>
class TINE_BY_CONTAINER_MODE keyed_queue {
  using table = detail::key_table_of<Key, Hash, Equal>;

 public:
  /// `target` is a tag, an executor or a task_queue. The options apply to all keys together.
  template <class Target, class = detail::if_target<Target>>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): a keyed_queue is no target
  explicit keyed_queue(Target&& target, const queue_options& options = {})
      : keyed_queue(detail::resolve(target), options, std::make_unique<table>()) {}

  /// The queue of `key`, to be used as a target. The key stays in memory while this lives.
  task_queue operator[](const Key& key) const {
    queue_node& all = detail::resolve(all_keys_);
    return task_queue(keys_->find_or_make(all, key));
  }

  /// How many keys are in use at this moment.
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
