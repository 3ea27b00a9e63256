#pragma once

#include <tine/detail/compiler.hpp>

namespace tine::detail {

/// Anything that a worker can be given to run: a task, a fork or a compat fork. Queues hold
/// pointers to these, and allocate nothing for an entry.
class TINE_API runnable {
 public:
  runnable(const runnable&) = delete;
  runnable& operator=(const runnable&) = delete;

  /// Runs the work and keeps its outcome. Only the thread's end unwinds through it, and the outcome
  /// is then a broken promise. Users' Java tasks inherit this name, so it is not a likely one.
  virtual void run_scheduled() = 0;

 protected:
  runnable() = default;
  ~runnable() = default;
};

}  // namespace tine::detail
