#pragma once

#include <absl/functional/function_ref.h>

#include <tine/detail/fork_context.hpp>
#include <tine/task_group.hpp>

#include "stealing/worker.hpp"

namespace tine::detail {

struct group_access {
  /// The group may be destroyed at once.
  static void finish_child(task_group& group) noexcept { group.finish_child(); }
};

/// Makes the rest of the calling function a frame of `self`.
class frame_scope {
 public:
  frame_scope(worker& self, const frame* parent, const void* scope) noexcept;
  ~frame_scope();
  frame_scope(const frame_scope&) = delete;
  frame_scope& operator=(const frame_scope&) = delete;

 private:
  worker& self_;
  const frame* outer_;
  frame frame_;
};

/// Runs a job that was forked in some other frame, and tells its join or group.
void run_in_new_frame(worker& self, job& forked);

/// Runs descendants of `scope`, a join_job or a task_group, until `should_stop()`. Returns false if
/// it finds none for a while, so that the caller had better sleep.
bool help_until(worker& self, const void* scope, absl::FunctionRef<bool()> should_stop);

/// Removes the entries that claimed tasks left at the ends of this worker's deque. Otherwise a task
/// that makes work and waits for it in a loop would pile them up.
void drop_claimed_entries(worker& self, const task& just_claimed) noexcept;

/// For a wait, in the child of a fork(), on work that stayed in the parent.
[[noreturn]] void throw_left_in_parent();

}  // namespace tine::detail
