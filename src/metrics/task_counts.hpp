#pragma once

#include <atomic>
#include <cstdint>

#include <tine/detail/observable_atomic.hpp>
#include <tine/detail/task.hpp>

namespace tine::detail {

/// Sequentially consistent: a thread counts a task's end and then looks for anyone who awaits it,
/// and that waiter registers and then reads the counts.
class counter {
 public:
  TINE_ALWAYS_INLINE void add(std::int64_t amount = 1) noexcept {
    value_.fetch_add(static_cast<std::uint64_t>(amount));
  }

  /// For a counter that one thread writes and nobody awaits. Release: pairs with read().
  TINE_ALWAYS_INLINE void add_unshared() noexcept {
    value_.store(value_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  }

  [[nodiscard]] std::uint64_t read() const noexcept { return value_.load(); }

 private:
  observable_atomic<std::uint64_t> value_{0};
};

/// Which tasks to count. Exit does not wait for tine::async calls, since their futures do.
enum class task_filter { all, without_calls };

/// The tasks that passed through one thread's hands, or through all outside threads'.
class task_counts {
 public:
  class stage {
   public:
    counter& of(const task& counted) noexcept { return counted.is_call() ? calls_ : others_; }
    counter& of_tasks() noexcept { return others_; }  ///< All but calls.
    [[nodiscard]] std::uint64_t read(task_filter filter = task_filter::all) const noexcept {
      return others_.read() + (filter == task_filter::all ? calls_.read() : 0);
    }
    [[nodiscard]] std::uint64_t read_calls() const noexcept { return calls_.read(); }

   private:
    counter calls_;
    counter others_;
  };

  stage submitted;
  stage started;
  stage completed;
  stage cancelled;
  /// Raised before a future's end is counted, and lowered once its watcher has been notified.
  counter settling;
};

}  // namespace tine::detail
