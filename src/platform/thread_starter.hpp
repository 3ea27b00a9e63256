#pragma once

#include <condition_variable>
#include <mutex>

#include <absl/functional/function_ref.h>

#include "platform/process.hpp"
#include "platform/thread.hpp"

namespace tine::detail::platform {

/// A thread at the process's nice value, which starts threads on behalf of nicer ones.
///
/// A new thread inherits its starter's nice value, and without privilege can never lower it. So a
/// task of a nice executor that made another executor grow would slow that one down for good.
class thread_starter {
 public:
  thread_starter() noexcept;
  thread_starter(const thread_starter&) = delete;
  thread_starter& operator=(const thread_starter&) = delete;
  ~thread_starter();

  /// Starts its own thread, unless that is running. Throws std::system_error.
  void prepare();

  /// Ends that thread. No other member may be in use meanwhile, and the same goes for prepare().
  void stop() noexcept;

  /// Calls `start` on that thread, and waits. In the child of a fork() it calls it on this one.
  void run(absl::FunctionRef<void()> start) noexcept;

 private:
  void serve() noexcept;

  const std::uint8_t generation_ = process_generation;
  thread_traits traits_;
  std::mutex one_caller_;
  std::mutex mutex_;  // Guards request_ and must_end_.
  std::condition_variable changed_;
  const absl::FunctionRef<void()>* request_ = nullptr;
  bool must_end_ = false;
  thread thread_;
};

}  // namespace tine::detail::platform
