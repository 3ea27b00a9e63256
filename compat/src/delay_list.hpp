#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include <tine/detail/pool_extension.hpp>
#include <tine/fifo_executor.hpp>
#include <tine/timers.hpp>

#include "access.hpp"

namespace tine::compat::detail {

enum class delay_kind : std::uint8_t {
  once,       ///< The task is submitted when due.
  immediate,  ///< The same for one that is due already, and that no shutdown policy cancels.
  periodic,   ///< The same as `once`, but any shutdown cancels it.
  timeout,    ///< The task has been submitted, and expires when due.
};

/// What a delay_list needs from its pool.
class delay_owner {
 public:
  /// Keeps the pool's state alive, and so the list.
  [[nodiscard]] virtual std::shared_ptr<void> keep_alive() = 0;

  /// Queues a task that was accepted earlier. Throws RejectedExecutionException.
  virtual void submit_due(adapter& task) = 0;

  /// The list is closed and empty. It may be told more than once.
  virtual void on_delays_drained() noexcept = 0;

  /// is_firing() may have become false.
  virtual void on_delay_fired() noexcept {}

 protected:
  ~delay_owner() = default;
};

/// A pool's tasks that are not yet due. The core's timers keep the time. They fire on an executor
/// of one thread, so that a timeout is heard while every worker is busy, and so that a slow timeout
/// action holds up no other pool.
///
/// A pool that has been shut down stays open to this list until the list is empty.
class delay_list {
 public:
  /// `threads` is the executor that runs the pool's tasks.
  delay_list(delay_owner& pool, core::pool_handle threads, std::string pool_name) noexcept
      : pool_(pool), threads_(threads), pool_name_(std::move(pool_name)) {}

  [[nodiscard]] std::shared_ptr<delay_list> share() { return {pool_.keep_alive(), this}; }

  /// False if the list is closed.
  bool add(adapter& task, delay_kind kind, clock::time_point due, Runnable on_timeout = nullptr);
  /// False if it had no entry.
  bool remove(adapter& task) noexcept;

  /// Whether a task is due, and has yet to reach the pool.
  [[nodiscard]] bool has_overdue_task() const noexcept;

  /// Refuses new entries, and cancels the periodic ones.
  void close();

  [[nodiscard]] bool is_closed() const noexcept;

  /// Whether the entries that are not periodic outlast close(), as they do at first.
  void keep_when_closed(bool keeps);

  /// Removes an entry, and does not cancel its task. Null if there is none.
  Ref<adapter> take_any() noexcept;

  /// Cancels the entries that closing dooms, and every delayed task once the pool takes no timers,
  /// as at exit.
  void sweep();

  /// Empty until the first add().
  [[nodiscard]] std::optional<std::int64_t> size() const noexcept;
  [[nodiscard]] bool fires_on_this_thread() const noexcept;

  /// Whether a task has left the list and is yet to be queued or cancelled.
  [[nodiscard]] bool is_firing() const noexcept;

 private:
  using due_times = std::multimap<clock::time_point, adapter*>;

  struct entry {
    Ref<adapter> task;
    delay_kind kind = delay_kind::once;
    Runnable on_timeout;
    timer alarm;
    due_times::iterator due;
  };

  using entry_map = std::map<const adapter*, entry>;

  entry_map::node_type extract_locked(const adapter* task) noexcept;
  fifo_executor& ringer();
  /// Fires the entries that are due ahead of the task's, and then that one. Their timers may be in
  /// another order, since each was set by a delay and not by a time.
  void fire_up_to(const adapter& task);
  void fire(adapter& task);
  void finish_if_drained() noexcept;

  delay_owner& pool_;
  const core::pool_handle threads_;
  const std::string pool_name_;
  mutable std::mutex mutex_;
  entry_map entries_;
  due_times due_times_;
  int firing_ = 0;  // Entries that have left the map and not yet reached the pool.
  bool is_closed_ = false;
  bool keeps_none_ = false;
  std::unique_ptr<fifo_executor> ringer_;
};

}  // namespace tine::compat::detail
