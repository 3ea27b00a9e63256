// Notices an unqualified fork() in a class template, which calls POSIX fork and queues no task.

#include "posix_fork.hpp"

#include <atomic>
#include <cstdlib>
#include <string_view>

#include <pthread.h>
#include <unistd.h>

#include <tine/detail/pool_extension.hpp>

namespace tine::compat::detail {
namespace {

enum class last_fork { none, as_parent, as_child };
constinit thread_local last_fork this_threads_last_fork = last_fork::none;

void note_fork_in_parent() noexcept {
  static constinit std::atomic<bool> has_warned{false};
  this_threads_last_fork = last_fork::as_parent;
  if (core::this_compat_lane != nullptr &&
      core::pool_handle::of_this_thread().extension() != nullptr && !has_warned.exchange(true)) {
    // Not through the log, whose locks the other fork handlers may still hold.
    constexpr std::string_view warning =
        "tine: a worker of a ForkJoinPool has called POSIX fork(). If that was to fork a task, in "
        "a class template, write this->fork().\n";
    [[maybe_unused]] const auto written = ::write(STDERR_FILENO, warning.data(), warning.size());
  }
}

void note_fork_in_child() noexcept { this_threads_last_fork = last_fork::as_child; }

[[maybe_unused]] const int fork_handlers_added =
    ::pthread_atfork(nullptr, note_fork_in_parent, note_fork_in_child);

}  // namespace

bool was_posix_fork_called_for(any_task& awaited) noexcept {
  // A queue holds a reference to a task from its fork to its end, and the joiner holds another.
  // The count is read first, since it falls only after the end.
  return this_threads_last_fork != last_fork::none && access::is_recursive_task(awaited) &&
         access::has_one_reference(awaited) && !awaited.isDone();
}

void report_mistaken_posix_fork() {
  if (this_threads_last_fork == last_fork::as_child) {
    std::_Exit(EXIT_FAILURE);  // Nobody meant this process to exist, and its parent says so.
  }
  throw IllegalStateException(
      "tine: this task was never forked, and its joiner has called POSIX fork(). In a class "
      "template, write this->fork().");
}

}  // namespace tine::compat::detail
