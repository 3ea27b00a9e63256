#pragma once

#include <tine/detail/compiler.hpp>

namespace tine {
class executor;
}

namespace tine::detail {

/// A source of I/O completions that an executor's workers drive. Several workers may be inside
/// poll() and wait() at once. What a handler throws through either goes to the exception handler.
class TINE_API poller {
 public:
  poller(const poller&) = delete;
  poller& operator=(const poller&) = delete;

  /// Runs one completion's handler if one is ready, and returns whether it did. Does not wait.
  virtual bool poll() = 0;

  /// Waits for one completion and runs its handler. False if there will never be another.
  virtual bool wait() = 0;

  /// Makes a completion that does nothing. It is called with the executor's lock held.
  virtual void interrupt() noexcept = 0;

 protected:
  poller() = default;
  ~poller() = default;
};

/// Throws std::logic_error if `target` has a poller, rejected_execution if it has shut down, and
/// std::system_error if it has no thread and cannot start one.
TINE_API void attach_poller(executor& target, poller& source);

/// Returns once no thread is inside the poller, and none will enter it again.
TINE_API void detach_poller(executor& target, const poller& source) noexcept;

/// Whether this thread is one of `target`'s workers. If it is, and was waiting in the poller, it
/// now counts as running and has left the poller to the others.
TINE_API bool resume_as_worker_of(const executor& target) noexcept;

}  // namespace tine::detail
