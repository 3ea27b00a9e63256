#pragma once

/// @file
/// tine::compat::Thread, a thread that can be started, joined and interrupted.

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

/// Java's platform thread. Start one with `make<Thread>(task)->start()`. Every other thread has
/// such an object too, however it was started, and currentThread() returns it.
///
/// An interrupt sets a flag, and wakes sleep() and the waits of tine::compat. It cannot break a
/// system call, or a wait on a mutex or a condition variable.
///
/// Unlike the JVM, the process does not wait for a thread when it exits, daemon or not, so join the
/// thread first.
class TINE_API Thread : public Object {
 public:
  /// A function that receives a thread and an exception that nothing on that thread caught.
  using UncaughtExceptionHandler = std::function<void(const Ref<Thread>&, Throwable)>;

  /// The lowest value that setPriority() accepts.
  static constexpr int MIN_PRIORITY = 1;

  /// The priority that a thread has by default.
  static constexpr int NORM_PRIORITY = 5;

  /// The highest value that setPriority() accepts.
  static constexpr int MAX_PRIORITY = 10;

  /// Creates an unstarted thread named `Thread-N`, for a subclass that overrides run().
  Thread();

  /// Creates an unstarted thread called `name`, for a subclass that overrides run().
  explicit Thread(std::string name);

  /// Creates an unstarted thread named `Thread-N` that will call `task`. The thread destroys its
  /// copy of `task` when that has run.
  template <class Fn, class = detail::result_of<Fn>>
  explicit Thread(Fn&& task) : Thread() {
    task_ = detail::to_runnable(std::forward<Fn>(task));
  }

  /// Creates an unstarted thread called `name` that will call `task`. The thread destroys its copy
  /// of `task` when that has run.
  template <class Fn, class = detail::result_of<Fn>>
  Thread(Fn&& task, std::string name) : Thread(std::move(name)) {
    task_ = detail::to_runnable(std::forward<Fn>(task));
  }

  /// Returns the calling thread's object, and creates it if the thread has none yet. On a worker of
  /// any work-stealing pool, it is a ForkJoinWorkerThread.
  static Ref<Thread> currentThread();

  /// Clears the calling thread's interrupt flag, and returns whether it was set.
  static bool interrupted();

  /// Pauses the calling thread for `length`. Throws InterruptedException if the thread is
  /// interrupted. As in Java, a worker's pool is not told that the thread is blocked.
  static void sleep(Duration length);

  /// Pauses the calling thread for `millis` milliseconds. Throws InterruptedException if the thread
  /// is interrupted, and IllegalArgumentException if `millis` is negative.
  static void sleep(std::int64_t millis);

  /// Pauses the calling thread for `millis` milliseconds plus `nanos` nanoseconds. Throws
  /// InterruptedException if the thread is interrupted, and IllegalArgumentException if either is
  /// negative or `nanos` is above 999,999.
  static void sleep(std::int64_t millis, int nanos);

  /// Offers the processor to other threads, by calling std::this_thread::yield().
  static void yield() noexcept;

  /// Tells the processor that the caller is in a busy-wait loop. It does not give up the processor.
  static void onSpinWait() noexcept;

  /// Starts a new thread that calls run(). Throws IllegalThreadStateException if this object has
  /// been started before, and std::system_error if the system refuses a thread.
  void start();

  /// The thread's body. By default it calls the task that the constructor was given, if any. An
  /// exception that leaves it goes to the uncaught-exception handler.
  virtual void run();

  /// Waits for this thread to end, and returns at once if it was never started. Throws
  /// InterruptedException if the calling thread is interrupted. When a fork/join worker waits here,
  /// its pool may start another thread in its place.
  void join() { join(0); }

  /// Waits up to `millis` milliseconds for this thread to end, where zero means no limit. Throws
  /// InterruptedException if the calling thread is interrupted, and IllegalArgumentException if
  /// `millis` is negative.
  void join(std::int64_t millis);

  /// Waits up to `timeout` for this thread to end, and returns whether it has; zero means no wait.
  /// Throws InterruptedException if the calling thread is interrupted, and
  /// IllegalThreadStateException if this thread was never started.
  bool join(Duration timeout);

  /// Returns whether this thread has been started and has not yet ended.
  [[nodiscard]] bool isAlive() const noexcept { return life_.load() == life::started; }

  /// Sets this thread's interrupt flag, which makes sleep() and the interruptible waits of
  /// tine::compat throw InterruptedException. It cannot break a system call, or a wait on a mutex
  /// or a condition variable.
  void interrupt() noexcept;

  /// Returns whether this thread's interrupt flag is set, and leaves the flag as it is.
  [[nodiscard]] bool isInterrupted() const noexcept { return interrupted_.load(); }

  /// Returns this object's name, which is not the name that the operating system has for the
  /// thread.
  [[nodiscard]] std::string getName() const;

  /// Renames this object. The name that the operating system has for the thread does not change.
  void setName(std::string name);

  /// Returns a positive number that no other Thread object has. It is not the operating system's
  /// thread ID.
  [[nodiscard]] std::int64_t threadId() const noexcept { return id_; }

  /// Returns this object's unique number. It is Java's older name for threadId().
  [[nodiscard]] std::int64_t getId() const noexcept { return id_; }

  /// Returns whether this thread is marked as a daemon, as a ForkJoinPool's threads are. Only the
  /// destructor of a ThreadPoolExecutor acts on the mark.
  [[nodiscard]] bool isDaemon() const noexcept { return is_daemon_.load(); }

  /// Marks this thread as a daemon, or not. Only the destructor of a ThreadPoolExecutor acts on the
  /// mark. Throws IllegalThreadStateException while the thread is alive.
  void setDaemon(bool on);

  /// Returns the priority that was set, or inherited from the creating thread. It has no effect on
  /// scheduling.
  [[nodiscard]] int getPriority() const noexcept { return priority_.load(); }

  /// Records a priority for getPriority() to return. It has no effect on scheduling. Throws
  /// IllegalArgumentException unless `newPriority` is from 1 to 10.
  void setPriority(int newPriority);

  /// Returns the handler for the threads that have none of their own. It is empty if none has been
  /// set.
  static UncaughtExceptionHandler getDefaultUncaughtExceptionHandler();

  /// Sets the handler for the threads that have none of their own. While it is empty, their
  /// exceptions go to the handler of tine::set_exception_handler().
  static void setDefaultUncaughtExceptionHandler(UncaughtExceptionHandler handler);

  /// Returns this thread's own handler. It is empty if none has been set, since there are no thread
  /// groups to fall back on.
  [[nodiscard]] UncaughtExceptionHandler getUncaughtExceptionHandler() const;

  /// Sets the function that receives this thread's uncaught exceptions. With an empty one, they go
  /// to the default handler.
  void setUncaughtExceptionHandler(UncaughtExceptionHandler handler);

 protected:
  /// Creates an unstarted thread called `name` that inherits neither its daemon mark nor its
  /// priority from the calling thread. Java has no such constructor.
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
