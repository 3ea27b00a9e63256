#pragma once

#include <atomic>

#include <tine/detail/compiler.hpp>
#include <tine/detail/runnable.hpp>
#include <tine/detail/work_deque.hpp>

namespace tine::detail {

/// A fork that belongs to a layer above the pool (see pool_extension.hpp), which owns it and has
/// its own rules for waiting. A worker runs one only between tasks, never inside a native wait.
class TINE_API compat_fork : public runnable {
 public:
  /// Whoever dequeues an entry calls run_scheduled() or this, and does not touch it again.
  virtual void cancel_compat_fork() noexcept = 0;

 protected:
  compat_fork() = default;
  ~compat_fork() = default;
};

/// The part of a worker that holds compat forks. After a push, call fork_context::signal_work().
struct compat_lane {
  work_deque<compat_fork> compat_forks;
  /// Where the job that this worker is running was stolen. Release and acquire, so that a helper
  /// may follow it.
  std::atomic<const compat_lane*> compat_victim{nullptr};
};

/// Null unless this thread works for a stealing pool. A guest does not.
TINE_API extern __thread compat_lane* this_compat_lane TINE_FAST_TLS;

}  // namespace tine::detail
