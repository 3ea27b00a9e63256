#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>

#include <tine/compat/Ref.hpp>
#include <tine/compat/TimeUnit.hpp>
#include <tine/detail/observable_atomic.hpp>

namespace tine::compat {

class ForkJoinWorkerThread;

/// The part of java.lang.Thread that fork/join code uses. Every thread has one, however it was
/// started; start threads with std::thread.
///
/// An interrupt sets a flag and wakes sleep() and the waits of this namespace. It cannot break a
/// system call, or a wait on a mutex or a condition variable.
class TINE_API Thread : public Object {
 public:
  using UncaughtExceptionHandler = std::function<void(const Ref<Thread>&, Throwable)>;

  /// A ForkJoinWorkerThread on a worker of any stealing pool.
  static Ref<Thread> currentThread();

  /// Clears the calling thread's flag, and returns what it was.
  static bool interrupted();

  /// Throws InterruptedException. As in Java, the pool is not told that the thread is blocked.
  static void sleep(Duration length);
  static void sleep(std::int64_t millis);

  void interrupt() noexcept;
  [[nodiscard]] bool isInterrupted() const noexcept { return interrupted_.load(); }

  /// The name is this object's, not the operating system's.
  [[nodiscard]] std::string getName() const;
  void setName(std::string name);

  /// True for a pool's threads.
  [[nodiscard]] bool isDaemon() const noexcept { return is_daemon_; }

  /// With none set, exceptions go to the handler of tine::set_exception_handler.
  [[nodiscard]] UncaughtExceptionHandler getUncaughtExceptionHandler() const;
  void setUncaughtExceptionHandler(UncaughtExceptionHandler handler);

 protected:
  Thread(std::string name, bool is_daemon) noexcept;

 private:
  friend struct detail::access;

  /// In place of dynamic_cast, since a subclass may have been compiled with -fno-rtti.
  virtual ForkJoinWorkerThread* as_worker_thread() noexcept { return nullptr; }

  // Sequentially consistent: interrupt() sets the flag and then looks for a wait to end, and a
  // waiter does the opposite.
  tine::detail::observable_atomic<bool> interrupted_{false};
  std::atomic<const void*> waiting_for_{nullptr};

  const bool is_daemon_;
  mutable std::mutex mutex_;
  std::string name_;
  UncaughtExceptionHandler handler_;
};

}  // namespace tine::compat
