#pragma once

#include "threads/thread_lock.hpp"

namespace tine::detail {

/// Changes the parallelism of a running pool, and the idle threads that it keeps.
class pool_size {
 public:
  enum class pace {
    prompt,   ///< Wakes a thread for queued work, and dismisses idle ones.
    gradual,  ///< Leaves that to the next signal_work(), and to keep_alive.
  };

  explicit pool_size(thread_set& set) noexcept : set_(set) {}

  /// Returns the old parallelism. Throws std::logic_error if the environment has set it.
  int resize(int threads, pace how);

  /// As a prompt resize(), unless that has ever been called.
  void follow_quota(int threads) noexcept;

  [[nodiscard]] int threads_to_keep(const thread_lock& held) const noexcept;

 private:
  int change_to(thread_lock& held, int threads, pace how) noexcept;

  thread_set& set_;
  bool is_resized_ = false;
};

}  // namespace tine::detail
