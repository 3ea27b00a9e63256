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
  plain,
  interruptible,  ///< cancel(true) interrupts the thread that runs it.
  time_limited,   ///< The same, and its body does not overwrite a result given to complete().
  future_task,    ///< Interruptible. Only one thread runs it, and its first result stays.
};

class task_watcher;

class TINE_API adapter : public virtual ForkJoinTask<> {
 public:
  bool cancel(bool mayInterruptIfRunning) final;
  void reinitialize() final;

  void run_as_runnable();
  void interrupt_runner() noexcept;

  /// Call before any other thread can see the task.
  void set_watcher(std::shared_ptr<task_watcher> watcher) noexcept;

 protected:
  adapter(adapter_kind kind, bool drops_body) noexcept;

  bool exec() final;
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

  enum class run_purpose : std::uint8_t { for_result, one_of_many };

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

/// `Interface` is RunnableFuture<V>, or a subclass of it.
template <class V, class Interface = RunnableFuture<V>>
class adapted : public Interface, public adapter {
 public:
  adapted(adapter_kind kind, task_body<V> body)
      : adapter(kind, body.is_dropped_at_end), body_(std::move(body.call)) {
    if (!body_) {
      throw_null("the callable");
    }
  }

  void run() override { run_as_runnable(); }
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
