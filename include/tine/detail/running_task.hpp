#pragma once

// Which tasks a thread is in the middle of, so that it never waits for one of them.

#include <tine/detail/compiler.hpp>
#include <tine/detail/task.hpp>

namespace tine::detail {

class running_task;

TINE_API extern __thread const running_task* innermost_running_task TINE_FAST_TLS;

/// While it lives, this thread runs or destroys the user's code for `work`, which it has claimed.
/// It must end before `work` is settled, if a future of it may be in other hands.
class running_task {
 public:
  TINE_ALWAYS_INLINE explicit running_task(const task& claimed) noexcept
      : work(claimed), outer(innermost_running_task) {
    innermost_running_task = this;
  }
  TINE_ALWAYS_INLINE ~running_task() { innermost_running_task = outer; }
  running_task(const running_task&) = delete;
  running_task& operator=(const running_task&) = delete;

  const task& work;
  const running_task* const outer;
};

/// Whether `awaited` is to get the result of a task or a coroutine that this thread is in the
/// middle of, so that no wait for it could end.
TINE_API bool is_running_on_this_thread(const task& awaited) noexcept;

/// The address of the future of the coroutine that this thread runs, if it runs one.
const task* innermost_coroutines_future() noexcept;

/// Throws the std::system_error for a wait that the calling thread itself would keep from ending.
[[noreturn]] TINE_API TINE_COLD void throw_waiting_for_itself(const char* function);

}  // namespace tine::detail
