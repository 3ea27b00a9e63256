#pragma once

#include <memory>

namespace tine::detail {

struct worker;

/// All that a thread_set asks of the layers above it. Its scheduler is the host.
class thread_host {
 public:
  /// Keeps the host alive, and so the thread_set. Each thread has one of these.
  virtual std::shared_ptr<void> share() = 0;

  /// The whole life of a worker's thread, and of the monitor's.
  virtual void run_worker(worker& self) = 0;
  virtual void run_monitor() noexcept = 0;

  // The thread_set's mutex is held during these.
  virtual void on_worker_started() noexcept = 0;
  /// The threads may have become idle or terminated, or thread_set::listen() is being answered.
  virtual void on_change() noexcept = 0;

 protected:
  ~thread_host() = default;
};

}  // namespace tine::detail
