// Changing the parallelism of a running pool.

#include <algorithm>
#include <stdexcept>

#include "diagnostics/log.hpp"
#include "threads/thread_set.hpp"

namespace tine::detail {

int thread_set::resize(int threads, pace how) {
  mark_used();
  if (!config_.threads_variable.empty()) {
    throw std::logic_error("tine: executor " + in_quotes(config_.name) + " cannot be resized: " +
                           config_.threads_variable + " has set its threads");
  }
  lock held(*this);
  is_resized_ = true;
  return set_parallelism(held, threads, how);
}

void thread_set::follow_quota(int threads) noexcept {
  lock held(*this);
  if (!is_resized_ && threads != parallelism()) {
    set_parallelism(held, threads, pace::prompt);
  }
}

int thread_set::set_parallelism(lock& held, int threads, pace how) noexcept {
  const int before = parallelism_.exchange(threads);
  min_threads_ =
      config_.min_threads == config_.parallelism ? threads : std::min(config_.min_threads, threads);
  headcount_.add(before - threads);
  if (how == pace::gradual) {
    return before;
  }
  if (threads < before) {
    // Those that parked within the old minimum set no time to retire.
    dismiss_idle_threads(held, threads);
  }
  respond(held);
  return before;
}

}  // namespace tine::detail
