#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <span>

#include "stealing/settings.hpp"
#include "stealing/work_queues.hpp"
#include "stealing/worker.hpp"
#include "sync/spin_wait.hpp"

namespace tine::detail {

/// A stolen fork, a dequeued task, a loose job, or nothing.
struct found_work {
  explicit operator bool() const noexcept {
    return fork != nullptr || dequeued != nullptr || loose != nullptr;
  }

  job* fork = nullptr;
  task* dequeued = nullptr;
  loose_job* loose = nullptr;
};

/// The order in which one worker looks for work.
class work_finder {
 public:
  explicit work_finder(worker& self) noexcept;

  /// The worker's own tasks, stopped workers' work, its inbox, and then the submission queue.
  /// Every so often it first serves whatever that order would starve.
  found_work take_nearby() noexcept;

  /// Those, and every other worker's queues, again and again for a short while.
  found_work search() noexcept;

  /// A shortcut for a worker that has just run a loose job. Null whenever take_nearby() might
  /// choose anything else.
  loose_job* take_newest_loose() noexcept {
    if (is_starvers_turn() || config_.local_order != local_order::newest_first ||
        self_.loose.empty()) {
      return nullptr;
    }
    loose_job* newest = self_.loose.pop();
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
  T* take_own(work_deque<T>& own) noexcept;
  [[nodiscard]] bool is_worth_spinning() const noexcept;
  found_work serve_the_starving() noexcept;
  found_work take_stranded() noexcept;
  task* take_submission() noexcept;
  task* claim_submissions() noexcept;
  task* take_overdue_submission() noexcept;
  found_work steal_from_any() noexcept;
  found_work steal_forked(worker& victim) noexcept;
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

}  // namespace tine::detail
