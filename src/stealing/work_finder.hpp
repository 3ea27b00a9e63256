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
    return fork != nullptr || detached != nullptr || loose != nullptr;
  }

  job* fork = nullptr;
  task* detached = nullptr;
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

 private:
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
