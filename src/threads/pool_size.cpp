#include "threads/pool_size.hpp"

#include <algorithm>
#include <stdexcept>

#include "diagnostics/log.hpp"
#include "platform/process.hpp"
#include "threads/thread_set.hpp"

namespace tine::detail {

int pool_size::resize(int threads, pace how) {
  set_.mark_used();
  const settings& config = set_.config();
  if (!config.threads_variable.empty()) {
    throw std::logic_error("tine: executor " + in_quotes(config.name) + " cannot be resized: " +
                           config.threads_variable + " has set its threads");
  }
  thread_lock held(set_);
  is_resized_ = true;
  return change_to(held, threads, how);
}

void pool_size::follow_quota(int threads) noexcept {
  thread_lock held(set_);
  if (!is_resized_ && threads != set_.count.parallelism()) {
    change_to(held, threads, pace::prompt);
  }
}

int pool_size::change_to(thread_lock& held, int threads, pace how) noexcept {
  const int before = set_.count.set_parallelism(threads);
  if (how == pace::prompt) {
    if (threads < before) {
      // Those that parked within the old minimum set no time to retire.
      set_.idle.dismiss(held, threads);
    }
    set_.waker.respond(held);
  }
  return before;
}

int pool_size::threads_to_keep(const thread_lock& /*held*/) const noexcept {
  if (!platform::idle_threads_may_stay) {
    return 0;
  }
  const settings& config = set_.config();
  const int now = set_.count.parallelism();
  return config.min_threads == config.parallelism ? now : std::min(config.min_threads, now);
}

}  // namespace tine::detail
