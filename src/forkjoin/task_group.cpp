// A child that is forked in the group's own frame goes on the forker's deque, like a join's side.
// Any other could outlive its forker's frame, which helpers rely on no deque entry doing. So it is
// queued as a task and listed in its group, where the joiner can claim it wherever it is queued.

#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <span>
#include <system_error>
#include <utility>

#include <absl/cleanup/cleanup.h>

#include <tine/detail/running_task.hpp>
#include <tine/errors.hpp>
#include <tine/managed_block.hpp>
#include <tine/task_group.hpp>

#include "forkjoin/forks.hpp"
#include "forkjoin/hidden_forks.hpp"
#include "forkjoin/running_child.hpp"
#include "forkjoin/span_profiler.hpp"
#include "forkjoin/structured_pool.hpp"
#include "platform/exception_globals.hpp"
#include "platform/fp_mode.hpp"
#include "scheduler/scheduler.hpp"
#include "scheduler/scheduler_index.hpp"
#include "scheduler/tied_token.hpp"
#include "sync/simulator.hpp"
#include "sync/stop_state.hpp"

namespace tine {
namespace detail {

__thread thread_notes this_threads_notes{};

/// One reference belongs to the queue it is in, and one to its group's list.
class listed_fork final : public task, public pooled<listed_fork> {
 public:
  listed_fork(job& forked, const scheduler& pool) noexcept
      : task(task_kind::listed_fork, block_kind_of<listed_fork>),
        submitted_to(pool.own_worker() == nullptr ? pool.id : executor_id::none),
        forked_(forked) {
    set_mode(platform::read_fp_mode());
    retain_unshared();
  }

  /// With the group's mutex held.
  void link() noexcept {
    older = std::exchange(forked_.group()->listed_, this);
    if (older != nullptr) {
      older->newer_ = this;
    }
  }

  void run_scheduled() override {
    job& forked = forked_;
    task_group& group = *forked.group();
    const fp_mode forkers_mode = mode();
    {
      const std::lock_guard lock(group.mutex_);
      (newer_ != nullptr ? newer_->older : group.listed_) = older;
      if (older != nullptr) {
        older->newer_ = newer_;
      }
    }
    release();  // This may be the last reference.
    if (this_fork_context != nullptr) {
      run_in_new_frame(static_cast<worker&>(*this_fork_context), forked, forkers_mode);
    } else {
      const running_child running(group);
      const platform::fp_mode_scope in_forkers_mode(forkers_mode);
      forked.run_scheduled();
    }
  }

  /// Executors cancel only detached tasks. A cancelled group's children skip themselves.
  void cancel(std::exception_ptr /*reason*/) noexcept override { std::terminate(); }

  listed_fork* older = nullptr;
  const executor_id submitted_to;  ///< None if it is on a worker's own deque.

 private:
  job& forked_;
  listed_fork* newer_ = nullptr;
};

}  // namespace detail

namespace {

void report_unless_asked_for(const std::exception_ptr& error, bool was_cancelled) noexcept {
  if (!was_cancelled || !detail::is_cancellation(error)) {
    detail::report_lost_exception(error);
  }
}

}  // namespace

void task_group::take_notes() noexcept {
  detail::thread_notes& notes = detail::this_threads_notes;
  // std::uncaught_exceptions() makes two calls to read this.
  notes.uncaught_exceptions = &detail::platform::this_threads_exceptions().uncaught;
  const std::span<const std::byte> stack = detail::platform::this_threads_stack();
  notes.stack_bottom = reinterpret_cast<std::uintptr_t>(stack.data());
  notes.stack_size = stack.size();
}

void task_group::finish_unjoined() noexcept {
  detail::running_child::disown(*this);
  if (unfinished() != 0) {
    if (generation_ != detail::process_generation) {
      return;
    }
    if (static_cast<unsigned>(std::uncaught_exceptions()) > exceptions_at_birth_) {
      cancel();
    }
    await_children();
  }
  const bool was_cancelled = is_cancelled();
  forget_cancellation();
  if (const std::exception_ptr error = take_failure()) {
    report_unless_asked_for(error, was_cancelled);
  }
}

// A joiner that sees the mark takes the mutex, so the group outlasts this use of it.
void task_group::cancel() noexcept {
  std::unique_lock lock(mutex_);
  marks_.fetch_or(cancelled, std::memory_order_relaxed);
  const cancel_token childrens = token_ != nullptr ? *token_ : cancel_token();
  lock.unlock();
  detail::token_access::cancel(childrens);
}

cancel_token task_group::token() {
  const std::lock_guard lock(mutex_);
  if (token_ == nullptr) {
    // A child asks for it, and so this thread runs forks for the group's pool, if for any.
    const auto* forker = static_cast<const detail::worker*>(detail::this_fork_context);
    token_ = new cancel_token(
        detail::make_token_tied_to(forker != nullptr ? &forker->scheduler : nullptr));
    marks_.fetch_or(has_token, std::memory_order_relaxed);
    if (is_cancelled()) {
      detail::token_access::cancel(*token_);  // It has no callbacks yet.
    }
  }
  return *token_;
}

void task_group::forget_cancellation() noexcept {
  const std::lock_guard lock(mutex_);
  marks_.fetch_and(failed, std::memory_order_relaxed);
  delete std::exchange(token_, nullptr);
}

void task_group::adopt(detail::group_job& forked) {
  if (!is_home(detail::this_fork_context)) {
    adopt_listed(forked);
    return;
  }
  // It is never hidden, because its address may be used again as soon as a thief has run it.
  detail::fork_context& context = *detail::this_fork_context;
  context.stop_hiding();
  add_local(1, std::memory_order_relaxed);  // The fork publishes it.
  if (!context.try_show(forked)) {
    context.try_hide(forked);
    show_child(forked);
  }
}

void task_group::show_child(detail::group_job& forked) {
  absl::Cleanup undo = [&] {
    forked.destroy();
    finish_child();
  };
  detail::show_new_fork(*detail::this_fork_context, forked);
  std::move(undo).Cancel();
}

void task_group::adopt_listed(detail::group_job& forked, detail::scheduler* chosen) {
  const auto destroy = [](detail::group_job* unwanted) { unwanted->destroy(); };
  std::unique_ptr<detail::group_job, decltype(destroy)> unadopted(&forked);
  if (auto* profiler = detail::span_profiler::behind(detail::this_fork_context)) {
    profiler->defer(forked);
    static_cast<void>(unadopted.release());
    pending_.fetch_add(one_child, std::memory_order_relaxed);  // This thread will run it.
    return;
  }
  detail::scheduler& pool = chosen != nullptr ? *chosen : detail::structured_pool();
  auto* listed = new detail::listed_fork(forked, pool);
  static_cast<void>(unadopted.release());
  {
    const std::lock_guard lock(mutex_);
    // A group that was empty at a fork() is as good as new in the child.
    if (generation_ != detail::process_generation && unfinished() == 0) {
      generation_ = detail::process_generation;
    }
    listed->link();
    // The joiner may be the only thread that can run it. Relaxed: the mutex orders this against
    // sleep_until_news(), and publishes the child.
    if ((pending_.fetch_add(one_child, std::memory_order_relaxed) & sleeper) != 0) {
      wake_joiners();
    }
  }
  try {
    pool.submit(*listed);
    return;
  } catch (const std::exception&) {  // Shut down, or out of threads or memory.
  }
  const detail::task_ref reference(listed);
  if (listed->state.try_claim()) {
    listed->run_scheduled();
  }
}

void task_group::finish_child() noexcept {
  // Release: hands the child's work to the joiner. The group may be gone straight afterwards, so
  // this cannot learn from local_ whether the child was the last. Few are left when a joiner
  // sleeps.
  const std::atomic<std::uint32_t>* word = &pending_.raw();
  if ((pending_.fetch_sub(one_child, std::memory_order_release) & sleeper) != 0) {
    detail::platform::futex_wake_all(word);
  }
}

/// Safe on any thread. Sequentially consistent, against count_run_at_home().
bool task_group::has_finished() const noexcept {
  for (std::uint32_t pending = pending_.load();;) {
    const std::uint32_t local = local_.load();
    if (const std::uint32_t again = pending_.load(); again != pending) {
      pending = again;
    } else {
      return (pending + local) / one_child == 0;
    }
  }
}

void task_group::join_children() {
  await_children();
  if (TINE_UNLIKELY(is_cancelled())) {
    forget_cancellation();
  }
  if (TINE_UNLIKELY((marks_.load(std::memory_order_relaxed) & failed) != 0)) {
    if (const std::exception_ptr error = take_failure()) {
      std::rethrow_exception(error);
    }
  }
}

TINE_ALWAYS_INLINE void task_group::await_children() {
  detail::fork_context* context = detail::this_fork_context;
  if (TINE_UNLIKELY(!is_home(context))) {
    await_others();
    return;
  }
  run_own_forks(*context);
  if (TINE_UNLIKELY(unfinished() != 0)) {
    await_others();
  }
  room_used_ = 0;
}

TINE_ALWAYS_INLINE void task_group::run_own_forks(detail::fork_context& context) {
  const std::int64_t base = home_->base;
  const bool was_running = std::exchange(is_home_running_children_, true);
  const absl::Cleanup tell_joiners = [&] {
    is_home_running_children_ = was_running;
    count_run_at_home(0);
  };
  const auto is_mine = [this](const detail::job& forked) { return forked.group() == this; };
  while (unfinished() != 0) {
    detail::job* newest =
        context.newest_hidden() != nullptr ? detail::show_forks_or_take(context, is_mine) : nullptr;
    if (newest == nullptr && context.forks.end() > base) {
      newest = context.forks.pop();
    }
    if (TINE_LIKELY(newest != nullptr && newest->group() == this)) {
      // Release: hands the child's work to has_finished().
      const absl::Cleanup count = [this] { add_local(-1, std::memory_order_release); };
      newest->run_scheduled();
      continue;
    }
    if (newest != nullptr) {
      dig_for_own_forks(context, *newest);
    }
    break;
  }
}

void task_group::wake_joiners() noexcept {
  // Changing the word also stops a joiner that is about to sleep. Relaxed: it looks again.
  pending_.fetch_and(~sleeper, std::memory_order_relaxed);
  detail::platform::futex_wake_all(&pending_.raw());
}

/// `stranger` was popped, and belongs to another group or to a join that this wait is inside of.
void task_group::dig_for_own_forks(detail::fork_context& context, detail::job& stranger) {
  context.forks.push(&stranger);  // Cannot throw: the pop made room.
  const auto is_mine = [this](const detail::job* entry) { return entry->group() == this; };
  std::int64_t raised = context.forks.raise(home_->base, unfinished(), is_mine);
  context.signal_work();
  for (; raised > 0; --raised) {
    detail::job* newest = context.forks.pop();
    if (newest == nullptr) {
      return;  // Thieves took the rest.
    }
    // In a frame of its own, so that what it forks into outer groups does not bury the others
    // again.
    detail::run_in_new_frame(static_cast<detail::worker&>(context), *newest);
  }
}

bool task_group::is_called_by_child() const noexcept {
  const detail::thread_notes& notes = detail::this_threads_notes;
  const bool is_on_this_stack =
      reinterpret_cast<std::uintptr_t>(this) - notes.stack_bottom < notes.stack_size;
  return (is_on_this_stack && is_home_running_children_) || detail::running_child::is_any_of(*this);
}

void task_group::await_others() {
  if (is_called_by_child()) {
    detail::throw_waiting_for_itself("task_group::join");
  }
  detail::fork_context* context = detail::this_fork_context;
  std::optional<detail::guest_scope> guest;
  while (!has_finished()) {
    if (generation_ != detail::process_generation) {
      detail::throw_left_in_parent();
    }
    if (auto* profiler = detail::span_profiler::behind(context)) {
      profiler->join_group(this);
      profiler->unprofiled([this] { await_children(); });
      return;
    }
    if (context == nullptr && has_listed_fork()) {
      try {
        guest.emplace();
      } catch (const std::bad_alloc&) {
        run_listed_fork();  // It can do without a deque, and must not leave before its children.
        continue;
      }
      context = detail::this_fork_context;
    }
    if (context != nullptr && run_listed_fork()) {
      continue;
    }
    if (context == nullptr ||
        !detail::help_until(static_cast<detail::worker&>(*context), this,
                            [this] { return has_finished() || has_listed_fork(); })) {
      sleep_until_news();
    }
  }
}

bool task_group::run_listed_fork() {
  std::unique_lock lock(mutex_);
  detail::listed_fork* claimed = listed_;
  // In a simulation an older child may go first, as it would on a worker.
  while (detail::is_simulating() && claimed != nullptr && claimed->older != nullptr &&
         detail::draw_below(2) == 0) {
    claimed = claimed->older;
  }
  while (claimed != nullptr && !claimed->state.try_claim()) {
    claimed = claimed->older;
  }
  lock.unlock();
  if (claimed == nullptr) {
    return false;
  }
  if (auto* self = static_cast<detail::worker*>(detail::this_fork_context)) {
    detail::drop_claimed_entries(*self, *claimed);
  }
  if (claimed->submitted_to != detail::executor_id::none) {
    if (const auto pool = detail::find_scheduler(claimed->submitted_to)) {
      pool->note_stale_entry(*claimed);
    }
  }
  claimed->run_scheduled();
  return true;
}

bool task_group::has_listed_fork() noexcept {
  const std::lock_guard lock(mutex_);
  const detail::listed_fork* unclaimed = listed_;
  while (unclaimed != nullptr && unclaimed->state.is_claimed()) {
    unclaimed = unclaimed->older;
  }
  return unclaimed != nullptr;
}

void task_group::sleep_until_news() noexcept {
  const detail::blocking_scope blocked;
  for (;;) {
    const std::uint32_t seen = pending_.fetch_or(sleeper) | sleeper;  // See count_run_at_home().
    if (has_finished() || has_listed_fork()) {
      break;
    }
    detail::await_change(pending_.raw(), seen);
  }
  wake_joiners();  // To clear the bit, which any other joiner sets again if it must.
}

void task_group::record_failure() {
  if (detail::running_child::has_outlived(this)) {
    detail::report_caught_exception();
    return;
  }
  std::exception_ptr error = detail::caught_exception();
  const bool was_cancelled = is_cancelled();
  {
    const std::lock_guard lock(mutex_);
    if (error_ == nullptr) {
      error_ = std::exchange(error, nullptr);
      marks_.fetch_or(failed, std::memory_order_relaxed);  // finish_child() publishes it.
    }
  }
  detail::rethrow_if_thread_is_ending();
  if (error != nullptr) {
    report_unless_asked_for(error, was_cancelled);
  }
}

std::exception_ptr task_group::take_failure() noexcept {
  const std::lock_guard lock(mutex_);
  marks_.fetch_and(cancelled | has_token, std::memory_order_relaxed);
  return std::exchange(error_, nullptr);
}

}  // namespace tine
