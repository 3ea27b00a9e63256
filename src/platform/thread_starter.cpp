#include "platform/thread_starter.hpp"

namespace tine::detail::platform {

thread_starter::thread_starter() noexcept { traits_.signals = signal_mask::all_asynchronous(); }

thread_starter::~thread_starter() { stop(); }

void thread_starter::stop() noexcept {
  {
    const std::lock_guard lock(mutex_);
    must_end_ = true;
    changed_.notify_all();
  }
  thread_ = {};
  must_end_ = false;
}

void thread_starter::prepare() {
  if (!thread_) {
    thread_ = thread("tine-starter", traits_, [this] { serve(); });
  }
}

void thread_starter::run(absl::FunctionRef<void()> start) noexcept {
  if (generation_ != process_generation) {
    start();
    return;
  }
  const std::lock_guard turn(one_caller_);
  std::unique_lock lock(mutex_);
  request_ = &start;
  changed_.notify_all();
  changed_.wait(lock, [this] { return request_ == nullptr; });
}

void thread_starter::serve() noexcept {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [this] { return request_ != nullptr || must_end_; });
    if (must_end_) {
      return;
    }
    (*request_)();
    request_ = nullptr;
    changed_.notify_all();
  }
}

}  // namespace tine::detail::platform
