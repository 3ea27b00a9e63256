#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <span>

#include "core/settings.hpp"
#include "sync/spin_wait.hpp"
#include "threads/work_queues.hpp"
#include "threads/worker.hpp"

namespace tine::detail {

/// What a worker is to run next, or nothing.
struct found_work {
  /// The kind of queue that it came from, which says what has to be set up around it.
  enum class origin : std::uint8_t { tasks, forks, compat_forks };

  // NOLINTBEGIN(*-explicit-*): what any queue returns is a found_work
  found_work() = default;
  found_work(task* taken) noexcept : work(taken) {}
  found_work(job* taken) noexcept : work(taken), from(origin::forks) {}
  found_work(compat_fork* taken) noexcept : work(taken), from(origin::compat_forks) {}
  // NOLINTEND(*-explicit-*)

  explicit operator bool() const noexcept { return work != nullptr; }

  runnable* work = nullptr;
  origin from = origin::tasks;
};

/// The order in which one worker looks for work.
class work_finder {
 public:
  explicit work_finder(worker& self) noexcept;

  /// The worker's own tasks, stopped workers' work, its inbox, and then the submission queue.
  /// Every so often it first serves whatever that order would starve.
  inline found_work take_nearby() noexcept;

  /// Those, and every other worker's queues, again and again for a short while.
  found_work search() noexcept;

  /// A shortcut for a worker that has just run a compat fork. Null whenever take_nearby() might
  /// choose anything else.
  compat_fork* take_newest_compat_fork() noexcept {
    if (is_starvers_turn() || config_.local_order != local_order::newest_first ||
        self_.compat_forks.empty()) {
      return nullptr;
    }
    compat_fork* newest = self_.compat_forks.pop();
    taken_ += newest != nullptr ? 1U : 0U;
    return newest;
  }

 private:
  /// One task in this many goes to a starving source. With three sources in rotation, each is
  /// served within 48 tasks. A guess: rare enough to keep LIFO's locality.
  static constexpr std::uint64_t fairness_interval = 16;

  [[nodiscard]] bool is_starvers_turn() const noexcept {
    return taken_ % fairness_interval == fairness_interval - 1;
  }

  template <class T>
  inline T* take_own(work_deque<T>& own) noexcept;
  [[nodiscard]] bool is_worth_spinning() const noexcept;
  found_work serve_the_starving() noexcept;
  found_work take_stranded() noexcept;
  inline task* take_submission() noexcept;
  task* claim_submissions() noexcept;
  task* take_overdue_submission() noexcept;
  found_work steal_from_any() noexcept;
  found_work steal_forked(worker& victim) noexcept;
  void steal_half_of_tasks(worker& victim) noexcept;
  task* steal_submissions(worker& victim) noexcept;
  task* keep_all_but_first(std::span<task* const> batch, std::uint64_t ticket) noexcept;

  worker& self_;
  work_queues& queues_;
  const settings& config_;
  std::uint64_t taken_ = 0;
  std::size_t next_victim_ = 0;
  std::minstd_rand random_;
  spin_budget spin_budget_;
};

template <class T>
TINE_ALWAYS_INLINE T* work_finder::take_own(work_deque<T>& own) noexcept {
  T* taken = nullptr;
  while (taken == nullptr && !own.empty()) {
    taken = config_.local_order == local_order::newest_first ? own.pop() : own.steal();
  }
  return taken;
}

TINE_ALWAYS_INLINE found_work work_finder::take_nearby() noexcept {
  if (!config_.stealing) {
    task* oldest = nullptr;
    queues_.submissions.claim({&oldest, 1}, 1);
    return oldest;
  }
  found_work found;
  if (is_starvers_turn()) {
    found = serve_the_starving();
  }
  if (!found) {
    found = take_own(self_.compat_forks);
  }
  if (!found) {
    found = take_own(self_.tasks);
  }
  if (!found && queues_.has_stranded_work.load(std::memory_order_relaxed)) {
    found = take_stranded();
  }
  if (!found) {
    found = take_submission();
  }
  taken_ += found ? 1U : 0U;
  return found;
}

TINE_ALWAYS_INLINE task* work_finder::take_submission() noexcept {
  task* next = self_.inbox.pop();
  return next != nullptr ? next : claim_submissions();
}

}  // namespace tine::detail
