// Refusing a wait for a future whose result the waiting thread has yet to make.

#include "futures/self_waits.hpp"

#include <chrono>
#include <string>
#include <system_error>
#include <utility>

#include <tine/detail/forwarder.hpp>
#include <tine/detail/future_state.hpp>

#include "sync/stack_state.hpp"

namespace tine::detail {

__thread const running_task* innermost_running_task = nullptr;

namespace {

/// Only for the thread that is to end `source`.
bool gives_result_to(const task& source, const task& awaited) noexcept {
  for (const task* reached = &source; reached != &awaited;) {
    const forwarder* next = forwarder::of(*reached);
    if (next == nullptr) {
      return false;
    }
    reached = &next->destination();
  }
  return true;
}

template <class Predicate>
bool is_any_running_task(Predicate matches) noexcept {
  const running_task* each = innermost_running_task;
  while (each != nullptr && !matches(each->work)) {
    each = each->outer;
  }
  return each != nullptr;
}

}  // namespace

running_coroutine::running_coroutine(const task* result) noexcept
    : result_(result), outer_(std::exchange(this_stack.innermost_coroutine, this)) {}

running_coroutine::~running_coroutine() { this_stack.innermost_coroutine = outer_; }

running_coroutine* running_coroutine::find(const task& result) noexcept {
  running_coroutine* each = this_stack.innermost_coroutine;
  while (each != nullptr && each->result_ != &result) {
    each = each->outer_;
  }
  return each;
}

const task* running_coroutine::innermost_result() noexcept {
  const running_coroutine* innermost = this_stack.innermost_coroutine;
  return innermost != nullptr ? innermost->result_ : nullptr;
}

bool running_coroutine::is_any(const task& result) noexcept { return find(result) != nullptr; }

void running_coroutine::forget(const task& result) noexcept {
  while (running_coroutine* ended = find(result)) {
    ended->result_ = nullptr;
  }
}

bool is_running_on_this_thread(const task& awaited) noexcept {
  return running_coroutine::is_any(awaited) ||
         is_any_running_task([&](const task& work) { return gives_result_to(work, awaited); });
}

const task* innermost_coroutines_future() noexcept { return running_coroutine::innermost_result(); }

bool is_in_task_of(executor_id wanted) noexcept {
  return is_any_running_task([wanted](const task& work) {
    // A refused task is destroyed unclaimed, and an executor counts only a promised one's stand-in.
    return work.scheduler_id == wanted && work.state.is_claimed() &&
           work.kind != task_kind::promised;
  });
}

void wait_for_result(future_base& awaited) {
  if (is_running_on_this_thread(awaited)) {
    throw_waiting_for_itself("a wait on a future");
  }
  wait(awaited);
}

bool wait_for_result(future_base& awaited, std::chrono::nanoseconds timeout) {
  if (timeout.count() > 0 && is_running_on_this_thread(awaited)) {
    throw_waiting_for_itself("a timed wait on a future");
  }
  return wait_for(awaited, timeout);
}

void throw_waiting_for_itself(const char* function) {
  throw std::system_error(
      std::make_error_code(std::errc::resource_deadlock_would_occur),
      std::string("tine: ") + function + " would wait for the task that called it");
}

}  // namespace tine::detail
