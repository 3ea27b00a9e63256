// bulk_calls.cpp has invokeAll and invokeAny.

#include <chrono>

#include <tine/compat/ExecutorService.hpp>

#include "current_thread.hpp"
#include "task_call.hpp"

namespace tine::compat {

ForkJoinTask<>* detail::task_behind(const Runnable& runnable) noexcept {
  const auto* call = runnable.target<task_call>();
  return call != nullptr ? call->task.raw() : nullptr;
}

void ExecutorService::execute_adapter(detail::adapter& task) {
  execute(Runnable(detail::task_call{&task}));
}

void ExecutorService::close() {
  if (isTerminated()) {
    return;
  }
  shutdown();
  bool was_interrupted = false;
  for (bool has_ended = false; !has_ended;) {
    try {
      has_ended = awaitTermination(std::chrono::hours::max());
    } catch (const InterruptedException&) {
      was_interrupted = true;
      shutdownNow();
    }
  }
  if (was_interrupted) {
    detail::current_thread().interrupt();
  }
}

}  // namespace tine::compat
