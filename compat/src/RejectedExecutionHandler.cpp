#include <functional>
#include <utility>

#include <tine/compat/ThreadPoolExecutor.hpp>

namespace tine::compat {
namespace {

class lambda_handler : public RejectedExecutionHandler {
 public:
  explicit lambda_handler(std::function<void(Runnable, ThreadPoolExecutor&)> body) noexcept
      : body_(std::move(body)) {}

  void rejectedExecution(Runnable task, ThreadPoolExecutor& executor) override {
    body_(std::move(task), executor);
  }

 private:
  const std::function<void(Runnable, ThreadPoolExecutor&)> body_;
};

}  // namespace

Ref<RejectedExecutionHandler> RejectedExecutionHandler::of(
    std::function<void(Runnable, ThreadPoolExecutor&)> rejectedExecution) {
  return rejectedExecution ? make<lambda_handler>(std::move(rejectedExecution)) : nullptr;
}

void ThreadPoolExecutor::AbortPolicy::rejectedExecution(Runnable /*task*/,
                                                        ThreadPoolExecutor& executor) {
  throw RejectedExecutionException("tine: a task was refused by " + executor.toString());
}

void ThreadPoolExecutor::CallerRunsPolicy::rejectedExecution(Runnable task,
                                                             ThreadPoolExecutor& executor) {
  if (!executor.isShutdown()) {
    task();
  }
}

void ThreadPoolExecutor::DiscardPolicy::rejectedExecution(Runnable /*task*/,
                                                          ThreadPoolExecutor& /*executor*/) {}

void ThreadPoolExecutor::DiscardOldestPolicy::rejectedExecution(Runnable task,
                                                                ThreadPoolExecutor& executor) {
  // A queue with no room at all would have this call itself until the stack overflows. The new task
  // is then the oldest there is.
  if (!executor.isShutdown() &&
      (executor.getQueue().poll() || executor.getQueue().remainingCapacity() > 0)) {
    executor.execute(std::move(task));
  }
}

}  // namespace tine::compat
