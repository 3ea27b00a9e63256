// The loop that resumes one coroutine after another.

#include "futures/coroutine_driver.hpp"

#include <utility>

#include <absl/cleanup/cleanup.h>

#include <tine/detail/shallow_call.hpp>
#include <tine/errors.hpp>

#include "futures/self_waits.hpp"
#include "scheduler/work_marks.hpp"
#include "sync/stack_state.hpp"

namespace tine::detail {

struct driver_loop {
  std::coroutine_handle<> running;
  std::coroutine_handle<> next;
  driven_by driver;
  coroutine_chain abandoned{};
};

void drive(std::coroutine_handle<> first, const future_base* result, driven_by driver,
           const work_marks* marks) {
  const running_coroutine running(result);
  const marks_scope marked(marks);
  driver_loop loop{.running = nullptr, .next = first, .driver = driver};
  const absl::Cleanup leave = [&loop, outer = std::exchange(this_stack.innermost_loop, &loop)] {
    this_stack.innermost_loop = outer;
    if (TINE_UNLIKELY(loop.abandoned.root != nullptr)) {
      loop.abandoned.outermost.destroy();
      loop.abandoned.root->cancel(broken_promise_error());
      end_chain(loop.abandoned);
    }
  };
  while (loop.next) {
    loop.running = std::exchange(loop.next, nullptr);
    loop.running.resume();
  }
}

bool has_own_turn(std::coroutine_handle<> running) noexcept {
  const driver_loop* loop = this_stack.innermost_loop;
  return loop != nullptr && loop->running == running && !loop->next &&
         loop->driver == driven_by::worker_loop;
}

void abandon_chain(const coroutine_chain& chain) noexcept {
  if (this_stack.innermost_loop != nullptr) {
    this_stack.innermost_loop->abandoned = chain;
  }
}

void transfer(std::coroutine_handle<> from, std::coroutine_handle<> to) noexcept {
  driver_loop* loop = this_stack.innermost_loop;
  if (loop != nullptr && loop->running == from && !loop->next) {
    loop->next = to;
  } else {
    // Some other library resumed `from`, so it does not return to a loop.
    drive(to, nullptr, driven_by::caller);
  }
}

void destroy_frame(std::coroutine_handle<> frame) noexcept {
  call_shallowly(
      [](void* address) noexcept { std::coroutine_handle<>::from_address(address).destroy(); },
      frame.address());
}

}  // namespace tine::detail
