#pragma once

#include <optional>

#include <tine/managed_block.hpp>

#include "access.hpp"
#include "waiting_room.hpp"

namespace tine::compat::detail {

enum class at_thread_limit {
  ask_saturate,  ///< Throw RejectedExecutionException, unless the pool's `saturate` lets it block.
  block_anyway,
};

/// Accounts for a thread that is about to block, while it lives. A pool made by a ForkJoinPool
/// constructor follows the JDK's limits. On any other thread it is tine::managed_block.
class compensation {
 public:
  explicit compensation(at_thread_limit reaction = at_thread_limit::ask_saturate);
  ~compensation();
  compensation(const compensation&) = delete;
  compensation& operator=(const compensation&) = delete;

 private:
  bool try_within_limits(pool_state& pool);

  std::optional<core::blocking_scope> announced_;
  pool_state* unannounced_in_ = nullptr;
};

/// Whether the calling thread is a worker, and its pool would start no other if it blocked.
bool is_irreplaceable_worker();

/// Runs the task, or work that may complete it, for as long as there is any. True if it is done.
/// With a deadline, which the work might overrun, only an irreplaceable worker does so.
bool help_with(any_task& task, clock::time_point deadline);

/// Runs nothing. False if the deadline passes first.
bool block_until_done(any_task& task, on_interrupt reaction, clock::time_point deadline);

/// Helps, and then blocks. Throws InterruptedException unless the task is
/// done already. False if the deadline passes first.
bool await_interruptibly(any_task& task, clock::time_point deadline);

}  // namespace tine::compat::detail
