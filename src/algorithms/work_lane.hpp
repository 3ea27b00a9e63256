#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <vector>

#include <tine/detail/adaptive_mutex.hpp>

namespace tine::detail {

/// The entries of one runner of a work_list. Others take from it only under its lock.
class alignas(cache_line) work_lane {
 public:
  /// Throws std::bad_alloc, having added none.
  void push(std::span<void* const> entries);

  /// Null if the lane is empty.
  void* pop() noexcept;

  /// Takes the oldest entry, and moves up to half of the others to `thief`, which is empty.
  void* steal_into(work_lane& thief) noexcept;

  /// It takes the lock, so it sees every push that came before, or that push sees what came before
  /// it.
  [[nodiscard]] bool is_empty() noexcept;

  /// Relaxed: it is only a hint.
  [[nodiscard]] bool seems_empty() const noexcept {
    return size_.load(std::memory_order_relaxed) == 0;
  }

  std::atomic<bool> is_taken{false};  ///< By a runner.
  work_lane* older = nullptr;

 private:
  void note_size_locked() noexcept;

  adaptive_mutex mutex_;
  std::atomic<std::size_t> size_{0};
  std::size_t first_ = 0;  // Those before it have been stolen.
  std::vector<void*> entries_;
};

}  // namespace tine::detail
