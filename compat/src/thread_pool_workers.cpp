// The life of a thread pool's worker.

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include <absl/cleanup/cleanup.h>

#include <tine/detail/block_pool.hpp>
#include <tine/detail/unwinding.hpp>

#include "current_thread.hpp"
#include "thread_pool.hpp"

namespace tine::compat::detail {
namespace {

/// Set from a worker's start until the Runnable that its factory was given takes it.
constinit thread_local const absl::FunctionRef<void()>* pending_service = nullptr;

}  // namespace

/// Not made by tine::post, which would keep the first submitter's context for the worker's life.
class thread_pool::worker_task final : public core::task, public core::pooled<worker_task> {
 public:
  worker_task(std::shared_ptr<thread_pool> pool, std::shared_ptr<worker> self) noexcept
      : task(core::task_kind::posted, core::block_kind_of<worker_task>),
        pool_(std::move(pool)),
        self_(std::move(self)) {}

  // No destructor will run, so both of these let go of the members.
  void run_scheduled() override {
    std::exchange(pool_, nullptr)->live(*std::exchange(self_, nullptr));
  }
  void cancel(std::exception_ptr /*reason*/) noexcept override {
    self_ = nullptr;
    pool_ = nullptr;
  }

 private:
  std::shared_ptr<thread_pool> pool_;
  std::shared_ptr<worker> self_;
};

int thread_pool::size_for(size_limit limit) const noexcept {
  switch (limit) {
    case size_limit::core:
      return std::min(core_size_.load(), most_threads);
    case size_limit::maximum:
      return std::min(maximum_size_.load(), most_threads);
    case size_limit::one:
      break;
  }
  return 1;
}

bool thread_pool::try_start_worker(size_limit limit, Runnable* first) {
  if (size_ >= size_for(limit)) {
    return false;
  }
  const auto alive = shared_from_this();
  std::unique_lock lock(mutex_);
  const bool is_wanted = first != nullptr ? phase_ == phase::running
                                          : phase_ < phase::draining ||
                                                (phase_ == phase::draining && !queue_->isEmpty());
  if (!is_wanted || size_ >= size_for(limit)) {
    return false;
  }
  const std::shared_ptr<worker> added =
      workers_.emplace_back(std::make_shared<worker>(facade_, first != nullptr));
  ++size_;
  const Ref<ThreadFactory> factory = settings_.factory;
  lock.unlock();

  absl::Cleanup undo = [&] {
    if (added->first) {
      *first = std::move(added->first);
    }
    remove_worker(*added);
    finish();
  };
  const Ref<Thread> thread = factory->newThread(serve_as_pending_worker);
  if (!thread) {
    return false;
  }
  access::mark_started(*thread);
  lock.lock();
  added->thread = thread;
  if (largest_size_ == 0) {
    makes_daemons_ = thread->isDaemon();
  }
  largest_size_ = std::max(largest_size_, size_.load());
  lock.unlock();
  if (first != nullptr) {
    added->first = std::move(*first);
  }
  handle_.enqueue(new worker_task(alive, added));
  std::move(undo).Cancel();
  return true;
}

void thread_pool::serve_as_pending_worker() {
  if (pending_service == nullptr) {
    throw IllegalStateException(
        "tine: only the thread that a factory made for it may call a worker's Runnable, once");
  }
  (*std::exchange(pending_service, nullptr))();
}

void thread_pool::live(worker& self) {
  const absl::Cleanup leave = [&] {
    replace_if_failed(self);
    remove_worker(self);
    finish_if_done();
    forget_own_object();
  };
  const auto serve_self = [&] {
    // Before the thread's handler hears of a failure, since that may wait for another task.
    const absl::Cleanup replace = [&] { replace_if_failed(self); };
    serve(self);
  };
  const absl::FunctionRef<void()> service = serve_self;
  become(self.thread);
  pending_service = &service;
  access::run_and_report(*self.thread);
  if (pending_service != nullptr) {  // The Thread never called its Runnable, and tasks wait.
    try {
      serve_as_pending_worker();
    } catch (...) {
      core::rethrow_if_thread_is_ending();
      report_uncaught(std::current_exception());
    }
  }
}

void thread_pool::serve(worker& self) {
  for (bool is_first = true;; is_first = false) {
    const Runnable task =
        is_first && self.first ? std::exchange(self.first, nullptr) : next_task(self);
    if (!task) {
      return;
    }
    run_task(self, task);
  }
}

void thread_pool::run_task(worker& self, const Runnable& task) {
  self.is_busy.store(true, std::memory_order_relaxed);
  const absl::Cleanup count = [&] {
    self.completed.store(self.completed.load(std::memory_order_relaxed) + 1,
                         std::memory_order_relaxed);
    self.is_busy.store(false, std::memory_order_relaxed);
  };
  // stop() moves the phase on and then interrupts, so an interrupt that this clears is made again.
  Thread::interrupted();
  if (phase_ >= phase::stopping) {
    self.thread->interrupt();
  }
  self.hooks.call(
      [&](ThreadPoolExecutor& facade) { access::call_before_execute(facade, *self.thread, task); });
  const auto call_after_execute = [&](const Throwable& thrown) {
    self.hooks.call(
        [&](ThreadPoolExecutor& facade) { access::call_after_execute(facade, task, thrown); });
  };
  try {
    task();
  } catch (...) {
    call_after_execute(core::caught_exception());
    throw;
  }
  call_after_execute(nullptr);
}

Runnable thread_pool::next_task(worker& self) {
  for (bool has_timed_out = false;;) {
    if (phase_ < phase::stopping && size_ <= maximum_size_) {
      if (std::optional<Runnable> task = queue_->poll()) {
        return std::move(*task);
      }
    }
    std::unique_lock lock(mutex_);
    if (try_retire_locked(self, has_timed_out)) {
      return nullptr;
    }
    if (phase_ == phase::draining) {
      continue;  // A task came between the poll and the lock.
    }
    const bool may_time_out = settings_.core_may_time_out || size_ > settings_.core_size;
    const Duration patience = may_time_out ? settings_.keep_alive : core::longest_timeout;
    self.is_idle = true;
    lock.unlock();
    const absl::Cleanup wake = [&] {
      lock.lock();
      self.is_idle = false;
    };
    try {
      if (std::optional<Runnable> task = queue_->poll(patience)) {
        return std::move(*task);
      }
      has_timed_out = true;
    } catch (const InterruptedException&) {
      has_timed_out = false;
    }
  }
}

bool thread_pool::try_retire_locked(worker& self, bool has_timed_out) {
  const bool is_surplus =
      size_ > settings_.maximum_size ||
      (has_timed_out && (settings_.core_may_time_out || size_ > settings_.core_size));
  if (!is_surplus && phase_ < phase::draining) {
    return false;
  }
  // Lowered before the look at the queue: see try_queue().
  const bool others_stay = --size_ > 0 && is_surplus;
  if (phase_ < phase::stopping && !others_stay && !queue_->isEmpty()) {
    ++size_;
    return false;
  }
  self.is_counted = false;
  return true;
}

void thread_pool::replace_if_failed(worker& self) noexcept {
  if (!self.is_counted) {  // It has retired. Only its own thread changes this.
    return;
  }
  uncount(self);
  try {
    try_start_worker(size_limit::maximum, nullptr);
  } catch (...) {
    core::report_lost_exception(std::current_exception());
  }
}

void thread_pool::uncount(worker& self) noexcept {
  const std::lock_guard lock(mutex_);
  size_ -= std::exchange(self.is_counted, false) ? 1 : 0;
}

void thread_pool::remove_worker(worker& self) noexcept {
  uncount(self);
  const std::lock_guard lock(mutex_);
  completed_by_former_workers_ += self.completed.load(std::memory_order_relaxed);
  workers_.remove_if([&](const auto& each) { return each.get() == &self; });
}

}  // namespace tine::compat::detail
