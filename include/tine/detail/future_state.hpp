#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <exception>
#include <memory>
#include <utility>

#include <tine/detail/compiler.hpp>
#include <tine/detail/observable_atomic.hpp>
#include <tine/detail/outcome.hpp>
#include <tine/detail/task.hpp>

namespace tine::detail {

class future_base;

/// Waits for a future without a thread.
class watcher {
 public:
  /// Called once, on whichever thread ends `source`, so it must be brief.
  virtual void notify(future_base& source) noexcept = 0;

 protected:
  ~watcher() = default;
};

/// What is behind a tine::future, whatever its type. Whoever claims it gives it its result and then
/// calls settle().
class TINE_API future_base : public task {
 public:
  /// Relaxed, here and in mark_cancelled(): settle() publishes the flag along with the result.
  [[nodiscard]] bool was_cancelled() const noexcept {
    return (state.word.load(std::memory_order_relaxed) & completion::cancelled) != 0;
  }

  /// Where the exception is or would be kept; null if there is a value. Only for whoever has the
  /// right to the result, or is to make it.
  virtual std::exception_ptr* error_slot() noexcept { return nullptr; }

  /// For a state that gets its result before any other thread can see it.
  void end_unshared() noexcept { state.set_unshared(completion::claimed | completion::done); }

  /// Call before dropping a result because its taker was cancelled, so that a channel gets its item
  /// back. Relaxed: abandon() publishes it.
  void mark_unwanted() noexcept {
    state.word.fetch_or(completion::stop_requested, std::memory_order_relaxed);
  }

  /// For discard_result(): whether the future was cancelled, or dropped before it was ready.
  [[nodiscard]] bool is_unwanted() const noexcept {
    return state.has_any(completion::stop_requested | completion::abandoned);
  }

  /// Meant only while completion::watched is set. Relaxed: setting that flag publishes it, and a
  /// dump only compares it.
  std::atomic<watcher*> watched_by{nullptr};
  /// What else a cancellation must reach, as a packed cancel_reach. Whoever exchanges it for null
  /// owns it.
  observable_atomic<std::byte*> plan{nullptr};

 protected:
  using task::task;
  ~future_base() = default;

  void mark_cancelled() noexcept {
    state.word.fetch_or(completion::cancelled, std::memory_order_relaxed);
  }
};

/// True if this call kept the work from starting. The request also goes to everything that the
/// future depends on.
TINE_API bool cancel(future_base& target);

/// Whether `error` is how the work obeyed the cancellation of its future.
TINE_API bool obeys_cancellation(const future_base& asked,
                                 const std::exception_ptr& error) noexcept;

/// As wait(), but throws std::system_error if this thread has yet to make the result.
TINE_API void wait_for_result(future_base& awaited);

/// As wait_for(), but throws std::system_error if there is time to wait, and this thread has yet to
/// make the result.
TINE_API bool wait_for_result(future_base& awaited, std::chrono::nanoseconds timeout);

template <class T>
class future_state : public future_base {
 public:
  /// Lets a future go: whichever of it and the task ends last discards the result.
  struct abandoner {
    void operator()(future_state* held) const noexcept {
      if (!held->state.abandon()) {
        held->discard_result();
      }
      held->release();
    }
  };

  outcome<T>& result() noexcept { return result_.get(); }

  /// Fails with an exception that is not reported if nobody collects it.
  void set_cancelled(std::exception_ptr reason) noexcept {
    result().fail(std::move(reason));
    mark_cancelled();
  }

  std::exception_ptr* error_slot() noexcept final { return result().error_slot(); }

  void discard_result() noexcept override {
    const std::exception_ptr error = result().take_error();
    result_.destroy();
    if (error && !was_cancelled() && !obeys_cancellation(*this, error)) {
      report_lost_exception(error);
    }
  }

 protected:
  future_state(task_kind made_as, block_kind block) noexcept : future_base(made_as, block) {
    result_.construct();
  }
  ~future_state() = default;

 private:
  manual_lifetime<outcome<T>> result_;
};

/// The future's reference to its state, and its right to the result.
template <class T>
using future_handle = std::unique_ptr<future_state<T>, typename future_state<T>::abandoner>;

}  // namespace tine::detail
