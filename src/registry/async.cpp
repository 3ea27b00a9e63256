// How a tine::async call gets its thread.

#include <atomic>
#include <system_error>
#include <thread>

#include <absl/cleanup/cleanup.h>

#include <tine/detail/call.hpp>
#include <tine/errors.hpp>
#include <tine/registry.hpp>

#include "admission/queue_tree.hpp"
#include "core/environment.hpp"
#include "platform/fp_mode.hpp"
#include "scheduler/executor_access.hpp"
#include "scheduler/process_end.hpp"
#include "workers/await_call.hpp"
#include "workers/waiting.hpp"

namespace tine::detail {
namespace {

void run_and_finish(call& work) {
  const absl::Cleanup finish = [&] { work.state.finish(); };  // Also if the thread is cancelled.
  work.run_scheduled();
}

/// Takes over one reference, unless it throws.
void start_untagged(call& work) {
  try {
    executor_access::scheduler_of(registry().get(compute)).submit(work);
  } catch (const rejected_execution&) {
    // std::async knows no shutdown, so a late call gets what it would have given.
    work.scheduler_id = executor_id::none;
    std::thread([&work] {
      // Made first, so the call ends after its own thread-locals have been destroyed.
      thread_local const absl::Cleanup finish = [reference = task_ref(&work)] {
        reference->state.finish();
      };
      work.run_scheduled();
    }).detach();
  }
}

}  // namespace

bool untagged_calls_use_std() {
  // Not a guarded static, whose lock a fork() could strand. Relaxed: it carries only itself.
  enum class choice { unread, pool, standard };
  static constinit std::atomic<choice> cached{choice::unread};
  choice known = cached.load(std::memory_order_relaxed);
  if (TINE_UNLIKELY(known == choice::unread)) {
    known = read_async_uses_std() ? choice::standard : choice::pool;
    cached.store(known, std::memory_order_relaxed);
  }
  return known == choice::standard;
}

void launch(destination target, std::launch policy, call& work) {
  work.set_mode(platform::read_fp_mode());
  work.generation = process_generation;
  work.launched_as = call::launch_state::launched;
  work.may_run_on_waiter = !target && (policy & std::launch::deferred) == std::launch::deferred;
  work.retain_unshared();
  absl::Cleanup undo = [&] {
    work.launched_as = call::launch_state::unlaunched;
    work.release();
  };
  try {
    if (TINE_UNLIKELY(target.queue != nullptr)) {
      target.queue->tree.admit(*target.queue, work, entering::as_new);
    } else {
      target ? executor_access::scheduler_of(*target.pool).submit(work) : start_untagged(work);
    }
    std::move(undo).Cancel();
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::resource_unavailable_try_again ||
        (policy & std::launch::deferred) != std::launch::deferred) {
      throw;
    }
    std::move(undo).Invoke();
    work.scheduler_id = executor_id::none;
    work.launched_as = call::launch_state::deferred;
  }
}

bool launch_for_silent_waits(destination target, std::launch policy, call& work) {
  if (target && !is_simulating()) {
    thread_set& threads = scheduler_of(target).threads;
    threads.mark_used();
    threads.monitor.watch_queued_work();
  }
  launch(target, policy, work);
  return work.launched_as == call::launch_state::launched && !is_simulating() &&
         (!work.may_run_on_waiter || find_thread_now(work));
}

bool await_launched(call& work) noexcept {
  if (!work.state.is_done() && is_left_in_parent(work)) {
    return false;
  }
  is_simulating() ? wait_in_simulation(work, if_stuck::stays) : complete(work);
  return true;
}

void complete(call& work) {
  note_use_during_exit();
  if (work.state.is_done()) {
    return;
  }
  if (work.launched_as == call::launch_state::deferred && work.state.try_claim()) {
    run_and_finish(work);
  } else {
    wait(work);
  }
}

}  // namespace tine::detail
