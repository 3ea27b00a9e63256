#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include <tine/fifo_executor.hpp>
#include <tine/timers.hpp>

#include "access.hpp"

namespace tine::compat::detail {

enum class delay_kind : std::uint8_t {
  once,      ///< The task is submitted when due.
  periodic,  ///< The same, but any shutdown cancels it.
  timeout,   ///< The task has been submitted, and expires when due.
};

/// A pool's tasks that are not yet due. The core's timers keep the time. They fire on an executor
/// of one thread, so that a timeout is heard while every worker is busy, and so that a slow timeout
/// action holds up no other pool.
///
/// A pool that has been shut down stays open to this list until the list is empty.
class delay_list {
 public:
  explicit delay_list(pool_state& pool) noexcept : pool_(pool) {}

  /// False if the list is closed.
  bool add(adapter& task, delay_kind kind, clock::time_point due, Runnable on_timeout = nullptr);
  void remove(adapter& task) noexcept;

  /// Refuses new entries, and cancels the periodic ones.
  void close();

  /// From now on, being closed cancels every entry.
  void keep_none_when_closed();

  /// Cancels the entries that closing dooms, and every delayed task once the pool takes no timers,
  /// as at exit.
  void sweep();

  /// Empty until the first add().
  [[nodiscard]] std::optional<std::int64_t> size() const noexcept;
  [[nodiscard]] bool fires_on_this_thread() const noexcept;

  /// Whether a task has left the list and is yet to be queued or cancelled.
  [[nodiscard]] bool is_firing() const noexcept;

 private:
  struct entry {
    Ref<adapter> task;
    delay_kind kind = delay_kind::once;
    Runnable on_timeout;
    timer alarm;
  };

  fifo_executor& ringer();
  void fire(adapter& task);
  void finish_if_drained() noexcept;

  pool_state& pool_;
  mutable std::mutex mutex_;
  std::map<const adapter*, entry> entries_;
  int firing_ = 0;  // Entries that have left the map and not yet reached the pool.
  bool is_closed_ = false;
  bool keeps_none_ = false;
  std::unique_ptr<fifo_executor> ringer_;
};

}  // namespace tine::compat::detail
