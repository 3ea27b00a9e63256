#pragma once

#include <cstdint>

#include <absl/functional/any_invocable.h>

#include <tine/detail/fork_context.hpp>
#include <tine/detail/running_task.hpp>
#include <tine/task_group.hpp>

#include "platform/fiber.hpp"
#include "sync/stack_state.hpp"
#include "threads/worker.hpp"

namespace tine::detail {

/// What stands in for a thread in a simulation: a stack, with its own copy of all that tine and the
/// context hook keep for a thread. It runs one step after another, and a step may pause.
class task_stack {
 public:
  using step = absl::AnyInvocable<void()>;

  task_stack();
  /// It must not be in a step.
  ~task_stack();
  task_stack(const task_stack&) = delete;
  task_stack& operator=(const task_stack&) = delete;

  /// The next resume() starts it.
  void assign(step next) noexcept;

  /// Returns when the step has ended, which gives true, or has paused.
  bool resume() noexcept;

  /// Only for the step.
  void pause() noexcept;

 private:
  struct thread_locals {
    worker* record = nullptr;
    const scheduler* started_by = nullptr;
    fork_context* forker = nullptr;
    const running_task* innermost_task = nullptr;
    thread_notes notes{};
    stack_state calls;
  };

  void swap_thread_locals() noexcept;

  step step_;             // Empty between steps.
  thread_locals others_;  // The stack's own while it is paused, and its resumer's while it runs.
  std::uint32_t number_ = 0;  // Swapped with those, but kept from step to step.
  platform::fiber fiber_;
};

}  // namespace tine::detail
