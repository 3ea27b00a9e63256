#include <algorithm>
#include <exception>
#include <memory>

#include <tine/blocking_executor.hpp>
#include <tine/detail/pool_extension.hpp>
#include <tine/detail/running_task.hpp>
#include <tine/errors.hpp>
#include <tine/executor.hpp>
#include <tine/fifo_executor.hpp>
#include <tine/managed_block.hpp>
#include <tine/timer_clock.hpp>
#include <tine/work_stealing_pool.hpp>

#include "admission/queue_tree.hpp"
#include "core/options.hpp"
#include "diagnostics/log.hpp"
#include "monitor/monitor.hpp"
#include "platform/fp_mode.hpp"
#include "scheduler/executor_access.hpp"
#include "scheduler/keep_alive_guard.hpp"
#include "scheduler/scheduler.hpp"
#include "scheduler/scheduler_index.hpp"
#include "sync/stop_state.hpp"
#include "workers/worker_loop.hpp"

namespace tine {

executor::executor(executor_kind kind, const detail::options_view& options)
    : kind_(kind),
      options_(std::make_unique<const executor_options>(options.copy())),
      scheduler_(std::make_shared<detail::scheduler>(
          detail::resolve_options(kind, *options_),
          detail::thread_bodies{detail::run_worker, detail::run_monitor})) {
  scheduler_->facade.store(this, std::memory_order_relaxed);
  detail::add_to_index(scheduler_);
}

executor::executor(const detail::pool_handle& viewed)
    : kind_(executor_kind::stealing),
      options_(std::make_unique<const executor_options>()),
      scheduler_(std::shared_ptr<void>(), viewed.scheduler_) {}

executor::~executor() {
  if (scheduler_.use_count() == 0) {
    return;  // It was a view.
  }
  if (detail::is_simulating()) {
    detail::this_simulator->close_twin_of(scheduler_->in_this_process());
  }
  if (scheduler_->is_left_in_parent()) {
    // Forgets the parent's scheduler, which cannot be destroyed without its threads.
    std::construct_at(&scheduler_, scheduler_->take_successor());
    if (scheduler_ == nullptr) {
      return;
    }
  }
  scheduler_->advance_to(detail::phase::closed);
  if (scheduler_->prepare_to_be_awaited()) {
    const detail::blocking_scope blocked;
    scheduler_->threads.lifecycle.await_termination(detail::no_deadline);
    scheduler_->threads.launcher.join_threads();
    detail::flush_log();
  }
  scheduler_->facade.store(nullptr, std::memory_order_relaxed);
}

void executor::shutdown() { scheduler_->for_this_thread().advance_to(detail::phase::closed); }

std::size_t executor::shutdown_now() { return detail::stop_now(scheduler_->for_this_thread()); }

bool executor::await_termination_within(std::chrono::nanoseconds timeout) {
  detail::scheduler& awaited = scheduler_->for_this_thread();
  if (!awaited.prepare_to_be_awaited() && timeout.count() > 0) {
    detail::throw_waiting_for_itself("await_termination");
  }
  const detail::blocking_scope blocked;
  return awaited.threads.lifecycle.await_termination(detail::timer_now() + timeout);
}

void executor::wait_idle() {
  detail::scheduler& awaited = scheduler_->for_this_thread();
  if (awaited.own_worker() != nullptr || !detail::keep_alive_guard::give_way(awaited)) {
    detail::throw_waiting_for_itself("wait_idle");
  }
  const detail::blocking_scope blocked;
  awaited.threads.lifecycle.wait_idle();
  detail::flush_log();
}

void executor::read_stats(const detail::receiver<detail::stats_view>& receive) const {
  receive(detail::stats_view(scheduler_->for_this_thread().stats()));
}

void work_stealing_pool::resize(int threads) {
  detail::scheduler& resized = scheduler_->for_this_thread();
  detail::check_threads(resized.config(), threads);
  resized.threads.size.resize(threads, detail::pool_size::pace::prompt);
}

executor* current_executor() noexcept {
  const detail::worker* self = detail::this_worker;
  return self != nullptr ? self->scheduler.facade.load(std::memory_order_relaxed) : nullptr;
}

namespace detail {

void enqueue(executor& target, task* work) {
  work->set_mode(platform::read_fp_mode());
  try {
    executor_access::scheduler_of(target).submit(*work);
  } catch (...) {
    drop_refused(*work);
    throw;
  }
}

std::size_t stop_now(scheduler& stopped) noexcept {
  const auto keep_alive = stopped.shared_from_this();  // A cancelled task may have owned it.
  stopped.advance_to(phase::cancelling);
  const std::size_t backlog = queue_tree::cancel_backlog_of(stopped);
  const std::size_t turns = queue_tree::count_turns_of(stopped);
  const std::size_t queued = stopped.cancel_queued(task_filter::all);
  // Last, or a worker that this frees would cancel some of the tasks, uncounted.
  token_access::cancel_all_tied_to(stopped.id);
  return backlog + queued - std::min(turns, queued);
}

std::shared_ptr<executor> make_executor(executor_kind kind, const executor_options& options) {
  switch (kind) {
    case executor_kind::stealing:
      return std::make_shared<work_stealing_pool>(options);
    case executor_kind::fifo:
      return std::make_shared<fifo_executor>(options);
    case executor_kind::blocking:
      break;
  }
  return std::make_shared<blocking_executor>(options);
}

}  // namespace detail
}  // namespace tine
