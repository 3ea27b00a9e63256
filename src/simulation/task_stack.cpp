#include "simulation/task_stack.hpp"

#include <utility>

#include <tine/detail/context.hpp>
#include <tine/detail/thread_slots.hpp>

#include "sync/thread_numbers.hpp"

namespace tine::detail {

task_stack::task_stack()
    : fiber_([this]() noexcept {
        while (step_) {
          step_();
          step_ = nullptr;
          fiber_.pause();
        }
      }) {}

task_stack::~task_stack() {
  fiber_.resume();
  give_thread_number_back(number_);
}

void task_stack::assign(step next) noexcept {
  step_ = std::move(next);
  others_ = {};
}

bool task_stack::resume() noexcept {
  const context_snapshot resumers;
  const context_scope restored_afterwards(resumers);
  swap_thread_locals();
  fiber_.resume();
  swap_thread_locals();
  return !step_;
}

void task_stack::pause() noexcept {
  const context_snapshot own;
  const context_scope restored_afterwards(own);
  fiber_.pause();
}

void task_stack::swap_thread_locals() noexcept {
  std::swap(others_.record, this_worker);
  std::swap(others_.started_by, this_threads_scheduler);
  std::swap(others_.forker, this_fork_context);
  std::swap(others_.innermost_task, innermost_running_task);
  std::swap(others_.notes, this_threads_notes);
  std::swap(others_.calls, this_stack);
  std::swap(number_, this_threads_number);
}

}  // namespace tine::detail
