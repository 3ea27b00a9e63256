#include <array>
#include <cstddef>
#include <string>

#include <absl/cleanup/cleanup.h>

#include <tine/compat/Future.hpp>
#include <tine/compat/Thread.hpp>

namespace tine::compat {

Future<>::State Future<>::state() {
  if (!isDone()) {
    return State::RUNNING;
  }
  if (isCancelled()) {
    return State::CANCELLED;
  }
  try {
    retry_if_interrupted([this] { get(); });
    return State::SUCCESS;
  } catch (const ExecutionException&) {
    return State::FAILED;
  }
}

Throwable Future<>::exceptionNow() {
  try {
    if (isDone() && !isCancelled()) {
      retry_if_interrupted([this] { get(); });
    }
  } catch (const ExecutionException& failure) {
    return failure.getCause();
  }
  throw IllegalStateException("tine: the task has not failed");
}

void Future<>::require_state(State wanted) {
  static constexpr std::array names{"RUNNING", "SUCCESS", "FAILED", "CANCELLED"};
  if (const State actual = state(); actual != wanted) {
    throw IllegalStateException(std::string("tine: the task's state is ") +
                                names[static_cast<std::size_t>(actual)] + ", not " +
                                names[static_cast<std::size_t>(wanted)]);
  }
}

void Future<>::retry_if_interrupted(const Runnable& attempt) {
  bool was_interrupted = false;
  const absl::Cleanup restore_flag = [&] {
    if (was_interrupted) {
      Thread::currentThread()->interrupt();
    }
  };
  for (;;) {
    try {
      attempt();
      return;
    } catch (const InterruptedException&) {
      was_interrupted = true;
    }
  }
}

}  // namespace tine::compat
