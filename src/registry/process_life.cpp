// What the registry does at exit and at fork().

#include "registry/process_life.hpp"

#include <algorithm>
#include <chrono>
#include <exception>
#include <optional>
#include <stdexcept>

#include <absl/strings/strip.h>

#include <tine/detail/timeout.hpp>

#include "admission/held_work.hpp"
#include "admission/queue_tree.hpp"
#include "core/environment.hpp"
#include "core/unknown_variables.hpp"
#include "diagnostics/log.hpp"
#include "io/timers.hpp"
#include "platform/process.hpp"
#include "registry/directory.hpp"
#include "registry/stopping.hpp"
#include "scheduler/process_end.hpp"
#include "scheduler/scheduler.hpp"
#include "sync/block_pool.hpp"
#include "trace/dump_signal.hpp"
#include "trace/environment_recording.hpp"
#include "waits/wait_table.hpp"

namespace tine::detail {
namespace {

// The first to be constructed and the last to be destroyed that a program may ask for. Linked
// statically, the library would otherwise come after the user's objects, and go before them.
constexpr int outermost_priority = 101;

// Only the exiting thread touches these.
constinit std::optional<std::chrono::nanoseconds> exit_time_left;
constinit std::uint64_t left_running = 0;

std::chrono::nanoseconds exit_timeout() noexcept {
  try {
    return clamp_timeout(read_exit_timeout().value_or(default_exit_timeout));
  } catch (const std::exception& error) {
    log(severity::warning, "%s; using %ds", absl::StripPrefix(error.what(), "tine: "),
        default_exit_timeout.count());
    return default_exit_timeout;
  }
}

/// Cancels what is still queued when the time is up: it would run on destroyed objects.
void finish_tasks_before_exit() noexcept {
  this_simulator = nullptr;  // What is left of a simulation never runs.
  directory::instance().close_timers_for_exit();
  const std::chrono::nanoseconds timeout = exit_time_left ? *exit_time_left : exit_timeout();
  const clock::time_point deadline = clock::now() + timeout;
  const std::uint64_t left = await_registry(awaited_work::tasks_but_calls, timeout);
  exit_time_left = clamp_timeout(deadline - clock::now());
  if (left <= left_running) {
    return;
  }
  std::uint64_t cancelled = 0;
  for (scheduler* scheduler : directory::instance().schedulers()) {
    queue_tree::cancel_backlog_of(*scheduler);
    cancelled += scheduler->cancel_queued(task_filter::without_calls);
  }
  left_running = left - std::min(left, cancelled);
  log(severity::warning,
      "exiting with %d unfinished task(s): %d cancelled, %d still running; call "
      "tine::registry().shutdown() first, or raise TINE_EXIT_TIMEOUT",
      left, cancelled, left_running);
}

void prepare_for_static_destructors() noexcept {
  finish_tasks_before_exit();
  retire_idle_threads();
}

/// Not in the child of a fork(), whose parent does it, and may yet add tags.
void warn_of_unread_variables() noexcept try {
  if (process_generation != 0) {
    return;
  }
  warn_of_misspelt_variables();  // For a program that never used the registry.
  if (directory::exists()) {
    warn_of_variables_without_a_tag(directory::instance().tags());
  }
} catch (const std::bad_alloc&) {
  return;  // The warning is dropped.
}

/// Runs after every static destructor that could use tine. It leaves no thread that has nothing to
/// do, since a leak checker would report its memory.
__attribute__((destructor(outermost_priority))) void shut_down_with_library() noexcept {
  if (directory::exists()) {
    finish_tasks_before_exit();
    directory::instance().advance_to(phase::closed);
  }
  warn_of_unread_variables();
  stop_timer_thread();  // First, or it would detach itself, and might outlast the process.
  stop_keeping_idle_threads();
  retire_idle_threads();
  finish_environment_recording();
  flush_log_for_exit();
}

void lock_for_fork() noexcept {
  directory::mutex().lock();
  diagnostics_mutex().lock();
  lock_block_pool();
}

void unlock_after_fork() noexcept {
  unlock_block_pool();
  diagnostics_mutex().unlock();
  directory::mutex().unlock();
}

void start_afresh_in_child() noexcept {
  ++process_generation;
  this_worker = nullptr;
  this_fork_context = nullptr;
  this_compat_lane = nullptr;
  this_simulator = nullptr;
  active_observer = nullptr;
  platform::idle_threads_may_stay = true;
  platform::has_main_thread_ended = false;
  directory::reopen();
  forget_held_work_of_parent();
  forget_waits_of_parent();
  forget_log_of_parent();
  unlock_after_fork();
  watch_process_end();  // The thread that forked is the main one now.
}

__attribute__((constructor(outermost_priority))) void watch_the_process() noexcept {
  watch_process_end();
  platform::on_fork(lock_for_fork, unlock_after_fork, start_afresh_in_child);
  watch_dump_signal();
  try {
    prepare_to_hide_forks();  // That takes milliseconds once the process has a second thread.
  } catch (const std::exception&) {
    return;  // The first stealing pool reports it.
  }
}

}  // namespace

void drain_at_exit() noexcept { platform::on_exit(prepare_for_static_destructors); }

}  // namespace tine::detail
