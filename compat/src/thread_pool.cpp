// How a thread pool takes tasks, and how it ends.

#include "thread_pool.hpp"

#include <algorithm>
#include <thread>
#include <utility>
#include <vector>

#include <tine/detail/unwinding.hpp>

#include "blocking.hpp"
#include "current_thread.hpp"
#include "local_queue.hpp"
#include "task_call.hpp"
#include "waiting_room.hpp"

namespace tine::compat::detail {
namespace {

std::string next_pool_name() {
  static constinit std::atomic<int> pools_made{0};
  return "ThreadPool-" + std::to_string(++pools_made);
}

executor_options one_thread_per_worker(const std::string& name) {
  executor_options options;
  options.name = name;
  options.max_threads = most_threads;
  options.keep_alive = std::chrono::nanoseconds(1);
  options.stall_after = std::chrono::nanoseconds(0);
  return options;
}

}  // namespace

void thread_pool_settings::check() const {
  if (core_size < 0 || maximum_size < std::max(core_size, 1)) {
    throw IllegalArgumentException(
        "tine: corePoolSize is " + std::to_string(core_size) + " and maximumPoolSize is " +
        std::to_string(maximum_size) +
        ", but the first must be from 0 to the second, and that above 0");
  }
  if (keep_alive.count() < (core_may_time_out ? 1 : 0)) {
    throw IllegalArgumentException(
        "tine: keepAliveTime must not be negative, nor 0 if core threads may time out");
  }
  non_null(factory.raw(), "the thread factory");
  non_null(handler.raw(), "the rejection handler");
}

thread_pool::thread_pool(ThreadPoolExecutor& facade, Ref<BlockingQueue<Runnable>> queue,
                         thread_pool_settings settings)
    : name_(next_pool_name()),
      threads_(one_thread_per_worker(name_)),
      handle_(threads_),
      queue_(std::move(queue)),
      delays_(*this, handle_, name_),
      door_for_termination_(&facade),
      core_size_(settings.core_size),
      maximum_size_(settings.maximum_size),
      settings_(std::move(settings)),
      facade_(&facade) {
  settings_.check();
  non_null(queue_.raw(), "the queue");
}

bool thread_pool::try_execute(Runnable& task) {
  return !is_left_in_parent() && (try_start_worker(size_limit::core, &task) ||
                                  try_queue(task, phase::running, size_limit::one) ||
                                  try_start_worker(size_limit::maximum, &task));
}

bool thread_pool::try_execute_in_order(Runnable& task) {
  return !is_left_in_parent() && try_queue(task, phase::running, size_limit::core);
}

void thread_pool::submit_due(adapter& task) {
  if (Runnable call = task_call{&task}; !try_queue(call, phase::closed, size_limit::one)) {
    throw RejectedExecutionException("tine: " + name_ + " has been stopped");
  }
}

bool thread_pool::try_queue(Runnable& task, phase latest, size_limit wanted_workers) {
  if (phase_ > latest) {
    return false;
  }
  const size_limit limit = core_size_ > 0 ? wanted_workers : size_limit::one;
  std::shared_ptr<thread_pool> lacks_workers;
  {
    intake_ += one_offer;
    const core::scope_exit end([this] { end_offer(); });
    if (phase_ > latest || !queue_->offer(std::move(task))) {
      return false;
    }
    // A worker that retires lowers size_ and then looks at the queue, and this does the opposite.
    lacks_workers = size_ < size_for(limit) ? shared_from_this() : nullptr;
  }
  if (lacks_workers) {
    try_start_worker(limit, nullptr);
  }
  return true;
}

// Once the count has fallen, the pool may terminate and be destroyed.
void thread_pool::end_offer() noexcept {
  std::shared_ptr<thread_pool> alive;
  std::uint32_t seen = intake_;
  do {
    alive = seen == one_offer + intake_closed ? shared_from_this() : nullptr;
  } while (!intake_.compare_exchange_weak(seen, seen - one_offer));
  if (alive) {
    begin_draining();
  }
}

bool thread_pool::start_core_worker(bool at_least_one) {
  return !is_left_in_parent() &&
         (try_start_worker(size_limit::core, nullptr) ||
          (at_least_one && core_size_ == 0 && try_start_worker(size_limit::one, nullptr)));
}

void thread_pool::advance_to(phase next) noexcept {
  const std::lock_guard lock(mutex_);
  if (phase_ >= next) {
    return;
  }
  phase_ = next;
  for (const auto& each : workers_) {
    if (each->thread && (next == phase::stopping || (next == phase::draining && each->is_idle))) {
      each->thread->interrupt();
    }
  }
}

void thread_pool::shut_down() {
  if (!is_left_in_parent()) {
    const auto alive = shared_from_this();  // A cancelled task may have owned the pool.
    advance_to(phase::closed);
    delays_.close();
  }
}

void thread_pool::on_delays_drained() noexcept {
  if (intake_.fetch_or(intake_closed) < one_offer) {
    begin_draining();
  }
}

void thread_pool::begin_draining() noexcept {
  advance_to(phase::draining);
  finish_if_done();
}

void thread_pool::stop(const std::function<void(Runnable)>& unstarted) {
  if (is_left_in_parent()) {
    return;
  }
  const auto alive = shared_from_this();
  std::vector<Ref<adapter>> delayed;
  std::vector<Runnable> queued;
  {
    // The pool must not finish meanwhile, which would cancel what is still in the queue.
    const core::scope_exit end([&] {
      --stoppers_;
      delays_.close();
      finish_if_done();
    });
    ++stoppers_;
    advance_to(phase::stopping);
    // An offer that began earlier may yet add its task, and may be waiting for room to do so.
    for (bool was_last = false; !was_last;) {
      was_last = intake_ < one_offer;
      queue_->drainTo(queued);
      if (!was_last) {
        std::this_thread::yield();
      }
    }
    while (Ref<adapter> task = delays_.take_any()) {
      delayed.push_back(std::move(task));
    }
  }
  for (Runnable& task : queued) {
    unstarted(std::move(task));
  }
  for (Ref<adapter>& task : delayed) {
    unstarted(task_call{std::move(task)});
  }
}

void thread_pool::finish_if_done() noexcept {
  if (phase_ == phase::draining && size_ == 0 && !queue_->isEmpty()) {
    try {
      try_start_worker(size_limit::one, nullptr);
    } catch (...) {
      core::report_lost_exception(std::current_exception());
    }
  }
  finish();
}

void thread_pool::finish() noexcept {
  {
    const std::lock_guard lock(mutex_);
    if (phase_ < phase::draining || phase_ >= phase::finishing || !workers_.empty() ||
        stoppers_ > 0) {
      return;
    }
    phase_ = phase::finishing;
  }
  // There are some only if no thread could be had for them.
  while (const std::optional<Runnable> stranded = queue_->poll()) {
    if (any_task* task = task_behind(*stranded)) {
      cancel_quietly(*task);
    }
  }
  try {
    door_for_termination_.call(access::call_terminated);
  } catch (...) {
    report_uncaught(std::current_exception());
  }
  threads_.shutdown();
  phase_ = phase::terminated;
  wake_room(this);
}

bool thread_pool::await_termination(clock::time_point deadline) {
  if (is_terminated() || has_passed(deadline)) {
    return is_terminated();
  }
  const compensation blocked(at_thread_limit::block_anyway);
  return await_in_room(
      this, [this] { return is_terminated(); }, on_interrupt::throw_exception, deadline);
}

bool thread_pool::is_on_own_thread() const noexcept {
  return handle_.started_this_thread() || delays_.fires_on_this_thread();
}

void thread_pool::outlive_facade() noexcept {
  if (is_left_in_parent()) {
    return;
  }
  std::unique_lock lock(mutex_);
  facade_ = nullptr;
  for (;;) {
    const auto open =
        std::ranges::find_if(workers_, [](const auto& each) { return each->has_door; });
    if (open == workers_.end()) {
      break;
    }
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the list may change meanwhile
    const std::shared_ptr<worker> each = *open;
    each->has_door = false;
    lock.unlock();  // A hook may ask for the counts.
    each->hooks.shut();
    lock.lock();
  }
  lock.unlock();
  door_for_termination_.shut();
  if (is_terminated() && !is_on_own_thread()) {
    threads_.await_termination(std::chrono::hours::max());
  }
}

thread_pool_settings thread_pool::settings() const {
  const std::lock_guard lock(mutex_);
  return settings_;
}

void thread_pool::change_settings(absl::FunctionRef<void(thread_pool_settings&)> change) {
  thread_pool_settings before;  // A replaced factory or handler goes after the unlocking.
  const std::lock_guard lock(mutex_);
  thread_pool_settings after = settings_;
  change(after);
  after.check();
  before = std::exchange(settings_, std::move(after));
  core_size_ = settings_.core_size;
  maximum_size_ = settings_.maximum_size;
  // So that they wait anew, under these settings.
  for (const auto& each : workers_) {
    if (each->is_idle) {
      each->thread->interrupt();
    }
  }
}

thread_pool_counts thread_pool::counts() const {
  if (is_left_in_parent()) {
    return {};
  }
  const std::lock_guard lock(mutex_);
  thread_pool_counts now{.largest_size = largest_size_, .completed = completed_by_former_workers_};
  for (const auto& each : workers_) {
    now.size += each->thread && each->is_counted ? 1 : 0;
    now.active += each->is_busy.load(std::memory_order_relaxed) ? 1 : 0;
    now.completed += each->completed.load(std::memory_order_relaxed);
  }
  return now;
}

}  // namespace tine::compat::detail
