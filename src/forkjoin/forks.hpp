#pragma once

#include <utility>

#include <absl/functional/function_ref.h>

#include <tine/detail/fork_context.hpp>
#include <tine/task_group.hpp>

#include "threads/worker.hpp"

namespace tine::detail {

struct group_access {
  /// The group may be destroyed at once.
  static void finish_child(task_group& group) noexcept { group.finish_child(); }
  static const frame* home_of(const task_group& group) noexcept { return group.home_; }

  /// As task_group::fork(), for a child that is to run on `pool` whichever thread forks it.
  template <class Fn>
  static void fork_on(scheduler& pool, task_group& group, Fn fn) {
    group.adopt_listed(*new task_group::pooled_child<Fn>(group, std::move(fn)), &pool);
  }
};

/// The frame that holds the job's join or group, if one does.
inline const frame* parent_of(job& forked) noexcept {
  const task_group* group = forked.group();
  return group != nullptr ? group_access::home_of(*group)
                          : static_cast<join_job&>(forked).shown.get().parent;
}

/// Runs a job that was forked in some other frame, and tells its join or group.
void run_in_new_frame(worker& self, job& forked, fp_mode mode);

/// As that, for a job from a deque, which runs in the mode of the frame that forked it.
inline void run_in_new_frame(worker& self, job& forked) {
  run_in_new_frame(self, forked, parent_of(forked)->mode);
}

/// Runs descendants of `scope`, a join_job or a task_group, until `should_stop()`. Returns false if
/// it finds none for a while, so that the caller had better sleep.
bool help_until(worker& self, const void* scope, absl::FunctionRef<bool()> should_stop);

/// Removes the entries that claimed tasks left at the ends of this worker's deque. Otherwise a task
/// that makes work and waits for it in a loop would pile them up.
void drop_claimed_entries(worker& self, const task& just_claimed) noexcept;

/// For a wait, in the child of a fork(), on work that stayed in the parent.
[[noreturn]] void throw_left_in_parent();

}  // namespace tine::detail
