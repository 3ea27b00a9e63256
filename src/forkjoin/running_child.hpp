#pragma once

#include <utility>

#include <tine/task_group.hpp>

#include "forkjoin/forks.hpp"
#include "sync/stack_state.hpp"

namespace tine::detail {

/// While it lives, this thread runs a child of a group, away from the frame that holds the group.
/// Its end tells the group, which may then be destroyed at once.
class running_child {
 public:
  explicit running_child(task_group& group) noexcept
      : group_(&group), outer_(std::exchange(this_stack.innermost_child, this)) {}

  ~running_child() {
    this_stack.innermost_child = outer_;
    finish();
  }

  running_child(const running_child&) = delete;
  running_child& operator=(const running_child&) = delete;

  /// Whether this thread is in the middle of a child of `group`.
  static bool is_any_of(const task_group& group) noexcept { return find(group) != nullptr; }

  /// For the destructor of `group`: counts the children that this thread is in as ended.
  static void disown(const task_group& group) noexcept {
    while (running_child* own = find(group)) {
      own->finish();
    }
  }

  /// Whether the innermost child has destroyed its group, which was at `address`.
  static bool has_outlived(const void* address) noexcept {
    const running_child* innermost = this_stack.innermost_child;
    return innermost != nullptr && innermost->has_finished_ && innermost->group_ == address;
  }

 private:
  static running_child* find(const task_group& group) noexcept {
    running_child* each = this_stack.innermost_child;
    while (each != nullptr && (each->group_ != &group || each->has_finished_)) {
      each = each->outer_;
    }
    return each;
  }

  void finish() noexcept {
    if (!std::exchange(has_finished_, true)) {
      group_access::finish_child(*group_);
    }
  }

  task_group* const group_;
  running_child* const outer_;
  bool has_finished_ = false;
};

}  // namespace tine::detail
