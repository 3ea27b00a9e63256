#include <mutex>
#include <utility>

#include <absl/cleanup/cleanup.h>

#include <tine/compat/detail/adapter.hpp>

#include "current_thread.hpp"
#include "pool_state.hpp"
#include "task_watcher.hpp"

namespace tine::compat::detail {

adapter::adapter(adapter_kind kind, bool drops_body) noexcept
    : kind_(kind), drops_body_(drops_body) {
  if (drops_body) {
    watch_for_end();
  }
}

bool adapter::cancel(bool mayInterruptIfRunning) {
  const Ref<adapter> alive(this);  // The body, which this may drop, may own the caller's Ref.
  const bool was_done = isDone();
  const bool is_cancelled = kind_ == adapter_kind::future_task ? access::try_cancel(*this)
                                                               : ForkJoinTask<>::cancel(false);
  if (is_cancelled && !was_done && mayInterruptIfRunning) {
    interrupt_runner();
  }
  return is_cancelled;
}

void adapter::reinitialize() {
  {
    const std::lock_guard lock(mutex_);
    if (is_body_gone_) {
      throw IllegalStateException(
          "tine: this task dropped its callable when it ended, and cannot run again. Make a "
          "reusable task with ForkJoinTask<>::adapt.");
    }
    has_begun_ = false;
    is_result_fixed_ = is_result_fixed_ && kind_ != adapter_kind::future_task;
  }
  ForkJoinTask<>::reinitialize();
}

// The lock keeps the interrupt from landing after the thread has moved on to another task.
void adapter::interrupt_runner() noexcept {
  const std::lock_guard lock(mutex_);
  if (runner_ != nullptr) {
    runner_->interrupt();
  }
}

void adapter::watch_for_end() noexcept { access::set_status(*this, status::watched); }

void adapter::set_watcher(std::shared_ptr<task_watcher> watcher) noexcept {
  watcher_ = std::move(watcher);
  watch_for_end();
}

bool adapter::exec() {
  if (watcher_ == nullptr || !watcher_->repeats()) {
    return try_run(run_purpose::for_result);
  }
  if (try_run(run_purpose::one_of_many) && !isDone()) {
    watcher_->schedule_next_run(*this);
  }
  return false;
}

bool adapter::run_and_reset() {
  const Ref<adapter> alive(this);
  return !isDone() &&
         access::try_exec(*this, [this] { return try_run(run_purpose::one_of_many); }) && !isDone();
}

bool adapter::try_run(run_purpose purpose) {
  if (kind_ == adapter_kind::plain && !drops_body_) {
    call_body(purpose);
    return true;
  }
  if (!try_begin_run()) {
    return false;
  }
  const absl::Cleanup end = [&] { end_run(purpose); };
  if (kind_ != adapter_kind::plain && kind_ != adapter_kind::future_task &&
      is_worker_of_stopping_pool()) {
    cancel(true);
  } else if (watcher_ != nullptr && !watcher_->may_start()) {
    cancel(false);
  } else if (!isDone()) {
    call_body(purpose);
  }
  return true;
}

bool adapter::try_begin_run() {
  Thread* const runner = is_interruptible() ? &current_thread() : nullptr;
  const bool is_future_task = kind_ == adapter_kind::future_task;
  if (runner != nullptr && !is_future_task) {
    Thread::interrupted();
  }
  const std::lock_guard lock(mutex_);
  if (is_body_gone_ || (is_future_task && has_begun_)) {
    return false;
  }
  has_begun_ = true;
  ++runs_under_way_;
  runner_ = runner;
  return true;
}

// The body goes before the task is marked done, so that a joiner finds it gone.
void adapter::end_run(run_purpose purpose) noexcept {
  std::unique_lock lock(mutex_);
  runner_ = nullptr;
  --runs_under_way_;
  has_begun_ = purpose == run_purpose::for_result;
  if (has_begun_ || isDone()) {
    drop_body_if_unused(std::move(lock));
  }
}

void adapter::drop_body_if_unused(std::unique_lock<core::adaptive_mutex> lock) noexcept {
  if (drops_body_ && runs_under_way_ == 0 && !std::exchange(is_body_gone_, true)) {
    lock.unlock();
    drop_body();
  }
}

void adapter::run_as_runnable() {
  const Ref<adapter> alive(this);  // A joiner may drop the caller's Ref as soon as the task ends.
  if (kind_ == adapter_kind::future_task) {
    access::execute(*this);
  } else {
    is_interruptible() ? quietlyInvoke() : invoke();
  }
}

void adapter::on_end() noexcept {
  if (watcher_ != nullptr) {
    watcher_->on_end(*this);
  }
  if (drops_body_) {
    drop_body_if_unused(std::unique_lock(mutex_));
  }
}

}  // namespace tine::compat::detail
