// Tasks made from callables.

#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

#include <tine/compat/Thread.hpp>
#include <tine/compat/detail/callables.hpp>
#include <tine/compat/detail/result_cell.hpp>
#include <tine/compat/detail/typed_task.hpp>
#include <tine/detail/adaptive_mutex.hpp>

namespace tine::compat::detail {

enum class adapter_kind : std::uint8_t {
  plain,          ///< cancel(true) interrupts nothing.
  interruptible,  ///< cancel(true) interrupts the thread that runs it.
  time_limited,   ///< Interruptible. Its body does not overwrite a result given to complete().
  future_task,    ///< Interruptible. Only one thread runs it, and its first result stays.
};

class task_watcher;

/// The part of a task made from a callable that does not depend on the type of its result.
class TINE_API adapter : public virtual ForkJoinTask<> {
 public:
  /// Cancels the task unless it has ended. With `mayInterruptIfRunning`, it also interrupts the
  /// thread that runs the task, if the task is of an interruptible kind, as a FutureTask is.
  /// Returns whether the task is cancelled, but a FutureTask returns true only to the call that
  /// cancelled it.
  bool cancel(bool mayInterruptIfRunning) final;

  /// Makes a task that has ended ready to run again. Throws IllegalStateException if the task
  /// destroyed its callable when it ended, which one from `ForkJoinTask<>::adapt` never does.
  void reinitialize() final;

  /// Runs the task on this thread in the way that `run()` does for its kind. For tine's own use.
  void run_as_runnable();

  /// Interrupts the thread that is running the task, if any and if the task is interruptible. For
  /// tine's own use.
  void interrupt_runner() noexcept;

  /// Has `watcher` told when the task ends. For tine's own use, before any other thread can see the
  /// task.
  void set_watcher(std::shared_ptr<task_watcher> watcher) noexcept;

 protected:
  /// Constructs a task of the given `kind`, which destroys its callable when it ends if
  /// `drops_body` is true.
  adapter(adapter_kind kind, bool drops_body) noexcept;

  /// Calls the callable, and returns whether that has finished the task. A periodic task schedules
  /// its next run and returns false.
  bool exec() final;

  /// Tells the watcher that the task has ended, and destroys the callable if it is not to be kept.
  void on_end() noexcept override;

  /// Has on_end() called. Only before any other thread can see the task.
  void watch_for_end() noexcept;

  /// Runs the body and leaves the task unfinished. False if it did not run, or the task has ended.
  bool run_and_reset();

  /// Calls `store`, which writes the result, unless that is to be kept.
  template <class Store>
  void store_result(bool from_body, Store store) {
    if (kind_ == adapter_kind::plain || kind_ == adapter_kind::interruptible) {
      store();
      return;
    }
    const std::lock_guard lock(mutex_);
    const bool binds = !from_body || kind_ == adapter_kind::future_task;
    if (!is_result_fixed_ || (!from_body && kind_ == adapter_kind::time_limited)) {
      store();
    }
    is_result_fixed_ = is_result_fixed_ || binds;
  }

  /// Why the callable is being called.
  enum class run_purpose : std::uint8_t {
    for_result,  ///< The call's result ends the task.
    one_of_many  ///< The call's result is discarded, and the task may run again.
  };

  /// False if the body is gone, or is another thread's to run.
  virtual bool try_run(run_purpose purpose);

 private:
  virtual void call_body(run_purpose purpose) = 0;
  virtual void drop_body() noexcept = 0;

  bool try_begin_run();
  void end_run(run_purpose purpose) noexcept;
  void drop_body_if_unused(std::unique_lock<core::adaptive_mutex> lock) noexcept;

  [[nodiscard]] bool is_interruptible() const noexcept final {
    return kind_ != adapter_kind::plain;
  }

  const adapter_kind kind_;
  const bool drops_body_;
  core::adaptive_mutex mutex_;  // Guards the next five.
  bool is_result_fixed_ = false;
  bool has_begun_ = false;
  bool is_body_gone_ = false;
  int runs_under_way_ = 0;
  Thread* runner_ = nullptr;
  std::shared_ptr<task_watcher> watcher_;
};

/// A task that calls a callable and keeps its result. `Interface` is `RunnableFuture<V>`, or a
/// subclass of it.
template <class V, class Interface = RunnableFuture<V>>
class adapted : public Interface, public adapter {
 public:
  /// Constructs a task of the given `kind` that calls `body`. Throws NullPointerException if that
  /// is empty.
  adapted(adapter_kind kind, task_body<V> body)
      : adapter(kind, body.is_dropped_at_end), body_(std::move(body.call)) {
    if (!body_) {
      throw_null("the callable");
    }
  }

  /// Calls the callable on this thread, and ends the task with its result or its exception. A
  /// FutureTask does so only the first time, and never throws the exception from here.
  void run() override { run_as_runnable(); }

  /// Returns the stored result without waiting. If there is none yet, it returns `V{}` where Java
  /// returns null, or throws NullPointerException if `V` has no default constructor.
  V getRawResult() final { return result_.get(); }

 protected:
  /// Receives what the body returned.
  virtual void keep_result(V& value) {
    store_result(true, [&] { result_.set(std::move(value)); });
  }

 private:
  void setRawResult(V value) final {
    store_result(false, [&] { result_.set(std::move(value)); });
  }

  void call_body(run_purpose purpose) final {
    V value = body_();
    if (purpose == run_purpose::for_result) {
      keep_result(value);
    }
  }

  void drop_body() noexcept final { body_ = nullptr; }

  Callable<V> body_;
  result_cell<V> result_;
};

template <class V>
Ref<adapted<V>> make_adapter(adapter_kind kind, task_body<V> body) {
  return make<adapted<V>>(kind, std::move(body));
}

}  // namespace tine::compat::detail
