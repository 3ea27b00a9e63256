#include "threads/thread_set.hpp"

#include <utility>

#include "platform/fp_mode.hpp"

namespace tine::detail {

thread_set::thread_set(thread_host& hosted_by, scheduler& served, work_queues& its_queues,
                       settings initial)
    : config_(std::move(initial)), host(hosted_by), queues(its_queues), records(*this, served) {
  count.set_parallelism(config_.parallelism);
}

bool thread_set::reconfigure(settings replacement) {
  const thread_lock held(*this);
  const bool unused = !used_.load(std::memory_order_relaxed);  // Written under the mutex.
  if (unused) {
    std::swap(config_, replacement);
    count.set_parallelism(config_.parallelism);
  }
  return unused;
}

void thread_set::freeze_settings() {
  const thread_lock held(*this);
  if (used_.load(std::memory_order_relaxed)) {  // Written under the mutex.
    return;
  }
  launcher.choose_traits(held);
  first_users_fp_mode_ = platform::read_fp_mode();
  if (config_.stealing) {
    count.set(headcount::flag::unwatched);
  }
  used_.store(true, std::memory_order_release);  // Hands the settings to mark_used().
}

}  // namespace tine::detail
