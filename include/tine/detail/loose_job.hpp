#pragma once

#include <atomic>

#include <tine/detail/compiler.hpp>
#include <tine/detail/work_deque.hpp>

namespace tine::detail {

/// A fork that belongs to a layer above the pool (see pool_extension.hpp), which owns it and has
/// its own rules for waiting. A worker runs one only between tasks, never inside a native wait.
class TINE_API loose_job {
 public:
  loose_job(const loose_job&) = delete;
  loose_job& operator=(const loose_job&) = delete;

  /// Whoever dequeues an entry calls one of these, and does not touch the job again. Only the
  /// thread's end unwinds through run_loose().
  virtual void run_loose() = 0;
  virtual void cancel_loose() noexcept = 0;

 protected:
  loose_job() = default;
  ~loose_job() = default;
};

/// The part of a worker that holds loose jobs. After a push, call fork_context::signal_work().
struct loose_lane {
  work_deque<loose_job> loose;
  /// Where the job that this worker is running was stolen. Release and acquire, so that a helper
  /// may follow it.
  std::atomic<const loose_lane*> loose_source{nullptr};
};

/// Null unless this thread works for a stealing pool. A guest does not.
TINE_API extern __thread loose_lane* this_loose_lane __attribute__((tls_model("initial-exec")));

}  // namespace tine::detail
