#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include <absl/functional/function_ref.h>

#include <tine/blocking_executor.hpp>
#include <tine/detail/pool_extension.hpp>

#include "access.hpp"
#include "delay_list.hpp"

namespace tine::compat::detail {

/// What a ThreadPoolExecutor's constructor says, and its setters change.
struct thread_pool_settings {
  /// Throws IllegalArgumentException or NullPointerException.
  void check() const;

  int core_size = 0;
  int maximum_size = 0;
  std::chrono::nanoseconds keep_alive{0};
  bool core_may_time_out = false;
  Ref<ThreadFactory> factory;
  Ref<RejectedExecutionHandler> handler;
};

struct thread_pool_counts {
  int size = 0;
  int largest_size = 0;
  int active = 0;
  std::int64_t completed = 0;
};

/// Lets the workers call a ThreadPoolExecutor's hooks, although that may go before they do.
class hook_door {
 public:
  explicit hook_door(ThreadPoolExecutor* facade) noexcept : facade_(facade) {}

  void call(absl::FunctionRef<void(ThreadPoolExecutor&)> hook) {
    const std::lock_guard lock(mutex_);
    if (facade_ != nullptr) {
      hook(*facade_);
    }
  }

  /// Waits for another thread's call, and prevents later ones.
  void shut() noexcept {
    const std::lock_guard lock(mutex_);
    facade_ = nullptr;
  }

 private:
  std::recursive_mutex mutex_;
  ThreadPoolExecutor* facade_;
};

/// The JDK's rules for how many workers take from a queue, over a blocking_executor that supplies
/// the threads. Each worker is one long task of that executor, and keeps this object alive.
///
/// thread_pool_workers.cpp has the members that start and run workers.
class thread_pool final : public std::enable_shared_from_this<thread_pool>, private delay_owner {
 public:
  thread_pool(ThreadPoolExecutor& facade, Ref<BlockingQueue<Runnable>> queue,
              thread_pool_settings settings);

  /// False if the task is rejected, which leaves it as it was.
  bool try_execute(Runnable& task);

  /// As that, but the task always goes through the queue, behind those that are due.
  bool try_execute_in_order(Runnable& task);

  /// Starts a worker if there are fewer than the core size. With `at_least_one`, a core size of
  /// zero counts as one.
  bool start_core_worker(bool at_least_one);

  void shut_down();
  void stop(const std::function<void(Runnable)>& unstarted);
  [[nodiscard]] bool is_shut_down() const noexcept { return has_reached(phase::closed); }
  [[nodiscard]] bool is_terminated() const noexcept { return has_reached(phase::terminated); }

  /// Throws InterruptedException.
  bool await_termination(clock::time_point deadline);

  /// Whether a wait for termination would wait for the calling thread.
  [[nodiscard]] bool is_on_own_thread() const noexcept;

  /// For the ThreadPoolExecutor's end. Waits for the threads unless is_on_own_thread().
  void outlive_facade() noexcept;

  [[nodiscard]] thread_pool_settings settings() const;
  /// Leaves the settings as they were if they fail their check().
  void change_settings(absl::FunctionRef<void(thread_pool_settings&)> change);

  /// Whether its first worker was a daemon.
  [[nodiscard]] bool makes_daemons() const noexcept {
    return !is_left_in_parent() && makes_daemons_;
  }

  [[nodiscard]] thread_pool_counts counts() const;
  [[nodiscard]] BlockingQueue<Runnable>& queue() const noexcept { return *queue_.raw(); }
  [[nodiscard]] delay_list& delays() noexcept { return delays_; }
  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] bool is_left_in_parent() const noexcept { return handle_.is_left_in_parent(); }

 private:
  enum class phase : std::uint8_t {
    running,
    closed,    ///< It takes only the delayed tasks that come due.
    draining,  ///< It takes nothing, and a worker ends when the queue is empty.
    stopping,  ///< A worker ends after its task.
    finishing,
    terminated,
  };
  enum class size_limit : std::uint8_t { core, one, maximum };

  struct worker;
  class worker_task;

  [[nodiscard]] bool has_reached(phase asked) const noexcept {
    return is_left_in_parent() || phase_ >= asked;
  }
  void advance_to(phase next) noexcept;

  /// False if the queue is full, or the pool is past `latest`.
  bool try_queue(Runnable& task, phase latest, size_limit wanted_workers);
  void end_offer() noexcept;
  void begin_draining() noexcept;

  /// Terminates the pool if no worker is left, unless one can be started for what is queued.
  void finish_if_done() noexcept;
  /// The same, but it starts none.
  void finish() noexcept;

  std::shared_ptr<void> keep_alive() override { return shared_from_this(); }
  void submit_due(adapter& task) override;
  void on_delays_drained() noexcept override;

  /// False if there are enough, or the factory gives no thread. It takes `first` only if true.
  bool try_start_worker(size_limit limit, Runnable* first);
  [[nodiscard]] int size_for(size_limit limit) const noexcept;
  static void serve_as_pending_worker();
  void live(worker& self);
  void serve(worker& self);
  void run_task(worker& self, const Runnable& task);
  Runnable next_task(worker& self);
  bool try_retire_locked(worker& self, bool has_timed_out);
  void replace_if_failed(worker& self) noexcept;
  void uncount(worker& self) noexcept;
  void remove_worker(worker& self) noexcept;

  const std::string name_;
  blocking_executor threads_;
  const core::pool_handle handle_;
  const Ref<BlockingQueue<Runnable>> queue_;
  delay_list delays_;
  hook_door door_for_termination_;

  // Counts the threads between their look at the phase and the end of their offer to the queue,
  // which may block. Draining begins when it is closed and they have gone, so a worker that then
  // finds the queue empty has missed nothing. Sequentially consistent, against phase_.
  static constexpr std::uint32_t intake_closed = 1;
  static constexpr std::uint32_t one_offer = 2;
  alignas(core::cache_line) std::atomic<std::uint32_t> intake_{0};

  // These are read without a lock, and are all sequentially consistent.
  alignas(core::cache_line) std::atomic<phase> phase_{phase::running};
  std::atomic<int> size_{0};  // Workers that are being started, or will still look at the queue.
  std::atomic<int> core_size_;
  std::atomic<int> maximum_size_;
  std::atomic<bool> makes_daemons_{false};
  std::atomic<int> stoppers_{0};  // Threads in stop().

  alignas(core::cache_line) mutable core::adaptive_mutex mutex_;
  thread_pool_settings settings_;
  ThreadPoolExecutor* facade_;
  std::list<std::shared_ptr<worker>> workers_;
  int largest_size_ = 0;
  std::int64_t completed_by_former_workers_ = 0;
};

struct alignas(core::cache_line) thread_pool::worker {
  worker(ThreadPoolExecutor* facade, bool has_task) noexcept : hooks(facade), is_busy(has_task) {}

  Runnable first;
  hook_door hooks;

  // Guarded by the pool's mutex.
  Ref<Thread> thread;  // Null until the factory has given it.
  bool is_idle = false;
  bool is_counted = true;  // In size_.
  bool has_door = true;    // Nobody has begun to shut `hooks`.

  // Relaxed: only the worker writes them, and they carry no data.
  std::atomic<bool> is_busy;
  std::atomic<std::int64_t> completed{0};
};

}  // namespace tine::compat::detail
