#include "monitor/replacement_watch.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "platform/cpu_quota.hpp"
#include "platform/cpus.hpp"
#include "platform/process.hpp"

namespace tine::detail {

void replacement_watch::look(int awake) noexcept try {
  std::erase_if(replaced_,
                [](const replaced_worker& one) { return one.record->turn() != one.turn; });
  const clock::time_point now = clock::now();
  has_enough_awake_ = has_enough_awake_ || awake >= threads_.count.parallelism();
  const bool has_window = cpus_ != 0;
  // A pool whose workers never sleep is spared the system calls.
  if (has_window ? now - window_start_ < replacement_rule::window : replaced_.empty()) {
    return;
  }
  const std::int64_t tasks_ended = count_ended_turns(threads_);
  const std::chrono::nanoseconds cpu_time = platform::process_cpu_time();
  const std::chrono::nanoseconds elapsed = now - std::exchange(window_start_, now);
  const std::chrono::duration<double> used = cpu_time - std::exchange(cpu_time_at_start_, cpu_time);
  // The pool has no use for more threads while those that it replaced are computing again.
  const bool was_binding = was_limit_binding_ && !has_enough_awake_;
  was_limit_binding_ = has_enough_awake_ = false;
  if (has_window) {
    rule_.review({.elapsed = elapsed,
                  .busy_cpus = used / elapsed,
                  .cpus = cpus_,
                  .parallelism = threads_.count.parallelism(),
                  .has_task_ended = tasks_ended > most_tasks_ended_,
                  .was_limit_binding = was_binding,
                  .replaced = replaced_.size(),
                  .other_threads = platform::count_process_threads() - count_threads(threads_)});
  } else {
    const int allowed = std::max(platform::cpu_mask::of_process().count(), 1);
    cpus_ = std::min(allowed, platform::read_cpu_quota().cpus.value_or(allowed));
  }
  most_tasks_ended_ = std::max(most_tasks_ended_, tasks_ended);
} catch (const std::bad_alloc&) {
  cpus_ = platform::configured_cpus();  // The limit must be able to rise.
}

bool replacement_watch::may_replace(const worker& sleeper) noexcept {
  const replaced_worker entry{&sleeper, sleeper.turn()};
  const bool may = room() > 0 || std::ranges::find(replaced_, entry) != replaced_.end();
  was_limit_binding_ = was_limit_binding_ || !may;
  return may;
}

void replacement_watch::note_replaced(const worker& sleeper) noexcept try {
  const replaced_worker entry{&sleeper, sleeper.turn()};
  if (std::ranges::find(replaced_, entry) == replaced_.end()) {
    replaced_.push_back(entry);
  }
} catch (const std::bad_alloc&) {
  return;  // One thread too many is the lesser harm.
}

int replacement_watch::room() const noexcept {
  return static_cast<int>(rule_.limit() - std::min(rule_.limit(), replaced_.size()));
}

void replacement_watch::forget() noexcept {
  rule_ = replacement_rule(threads_.count.parallelism());
  replaced_.clear();
  cpus_ = 0;
}

}  // namespace tine::detail
