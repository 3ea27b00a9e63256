#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <utility>

#include <tine/compat/Ref.hpp>
#include <tine/compat/TimeUnit.hpp>
#include <tine/compat/detail/callables.hpp>
#include <tine/detail/observable_atomic.hpp>

namespace tine::compat {

class ForkJoinWorkerThread;

/// Java's platform thread. Every thread has one, however it was started.
///
/// An interrupt sets a flag and wakes sleep() and the waits of this namespace. It cannot break a
/// system call, or a wait on a mutex or a condition variable.
///
/// The process does not wait for a thread when it exits, daemon or not, so join it first.
class TINE_API Thread : public Object {
 public:
  using UncaughtExceptionHandler = std::function<void(const Ref<Thread>&, Throwable)>;

  static constexpr int MIN_PRIORITY = 1;
  static constexpr int NORM_PRIORITY = 5;
  static constexpr int MAX_PRIORITY = 10;

  /// For a subclass that overrides run().
  Thread();
  explicit Thread(std::string name);

  /// The thread drops `task` when it has run.
  template <class Fn, class = detail::result_of<Fn>>
  explicit Thread(Fn&& task) : Thread() {
    task_ = detail::to_runnable(std::forward<Fn>(task));
  }
  template <class Fn, class = detail::result_of<Fn>>
  Thread(Fn&& task, std::string name) : Thread(std::move(name)) {
    task_ = detail::to_runnable(std::forward<Fn>(task));
  }

  /// A ForkJoinWorkerThread on a worker of any stealing pool.
  static Ref<Thread> currentThread();

  /// Clears the calling thread's flag, and returns what it was.
  static bool interrupted();

  /// Throws InterruptedException. As in Java, the pool is not told that the thread is blocked.
  static void sleep(Duration length);
  static void sleep(std::int64_t millis);
  static void sleep(std::int64_t millis, int nanos);

  static void yield() noexcept;
  static void onSpinWait() noexcept;

  /// Throws std::system_error if the system refuses a thread.
  void start();
  virtual void run();

  /// A worker that waits here is replaced. With `millis`, zero means no limit.
  void join() { join(0); }
  void join(std::int64_t millis);
  bool join(Duration timeout);
  [[nodiscard]] bool isAlive() const noexcept { return life_.load() == life::started; }

  void interrupt() noexcept;
  [[nodiscard]] bool isInterrupted() const noexcept { return interrupted_.load(); }

  /// The name and the number are this object's, not the operating system's.
  [[nodiscard]] std::string getName() const;
  void setName(std::string name);
  [[nodiscard]] std::int64_t threadId() const noexcept { return id_; }
  [[nodiscard]] std::int64_t getId() const noexcept { return id_; }

  /// A ForkJoinPool's threads are daemons. Only a ThreadPoolExecutor's destructor looks at that,
  /// and nothing looks at the priority.
  [[nodiscard]] bool isDaemon() const noexcept { return is_daemon_.load(); }
  void setDaemon(bool on);
  [[nodiscard]] int getPriority() const noexcept { return priority_.load(); }
  void setPriority(int newPriority);

  /// For the threads that have none of their own. With neither, exceptions go to the handler of
  /// tine::set_exception_handler.
  static UncaughtExceptionHandler getDefaultUncaughtExceptionHandler();
  static void setDefaultUncaughtExceptionHandler(UncaughtExceptionHandler handler);

  [[nodiscard]] UncaughtExceptionHandler getUncaughtExceptionHandler() const;
  void setUncaughtExceptionHandler(UncaughtExceptionHandler handler);

 protected:
  Thread(std::string name, bool is_daemon) noexcept;

 private:
  friend struct detail::access;

  enum class life : std::uint8_t { unstarted, started, ended };

  /// In place of dynamic_cast, since a subclass may have been compiled with -fno-rtti.
  virtual ForkJoinWorkerThread* as_worker_thread() noexcept { return nullptr; }

  /// Throws IllegalThreadStateException the second time.
  void mark_started();
  void run_and_report();
  void mark_ended() noexcept;

  // Sequentially consistent: interrupt() sets the flag and then looks for a wait to end, and a
  // waiter does the opposite.
  tine::detail::observable_atomic<bool> interrupted_{false};
  std::atomic<const void*> waiting_for_{nullptr};

  const std::int64_t id_;
  // Sequentially consistent: the thread sets the first and reads the second, and join() does the
  // opposite.
  std::atomic<life> life_{life::unstarted};
  std::atomic<bool> is_joined_{false};
  std::atomic<bool> is_daemon_;
  std::atomic<int> priority_{NORM_PRIORITY};
  Runnable task_;
  mutable std::mutex mutex_;
  std::string name_;
  UncaughtExceptionHandler handler_;
};

}  // namespace tine::compat
