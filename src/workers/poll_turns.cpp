#include "workers/poll_turns.hpp"

#include <chrono>

#include <absl/cleanup/cleanup.h>

#include "scheduler/scheduler.hpp"

namespace tine::detail {
namespace {

// Guesses. A turn that finds nothing costs one system call, which is under 1% of this interval.
constexpr std::chrono::microseconds turn_interval{250};
constexpr int handlers_per_turn = 64;

/// What `enter` returns, or true if its handler threw.
bool guarded(poller& source, bool (poller::*enter)()) {
  try {
    return (source.*enter)();
  } catch (...) {
    report_caught_exception();
    return true;
  }
}

}  // namespace

bool poll_turns::is_due() const noexcept {
  return (!self_.has_work() && self_.scheduler.queues.submissions.empty()) ||
         clock::now() >= next_turn_;
}

void poll_turns::poll() {
  scheduler& scheduler = self_.scheduler;
  poller* source = scheduler.threads.polling.begin_polling();
  if (source == nullptr) {
    return;
  }
  const absl::Cleanup leave = [&] {  // Also if a handler ends the thread.
    if (!scheduler.is_left_in_parent()) {
      scheduler.threads.polling.end_polling(false);
    }
  };
  for (int left = handlers_per_turn; left > 0 && guarded(*source, &poller::poll); --left) {
    if (scheduler.is_left_in_parent()) {
      return;
    }
    if (scheduler.queues.polling.is_recalled) {
      source->interrupt();  // That completion may have been the one meant for the waiter.
      break;
    }
    scheduler.threads.check_in(self_);
    if (scheduler.threads.count.is_overfull()) {
      break;
    }
  }
  next_turn_ = clock::now() + turn_interval;
}

void poll_turns::wait(poller& source) {
  scheduler& scheduler = self_.scheduler;
  bool is_exhausted = false;
  const absl::Cleanup leave = [&] {
    if (!scheduler.is_left_in_parent()) {
      scheduler.threads.polling.resume(self_);
      scheduler.threads.polling.end_polling(is_exhausted);
    }
  };
  // A thread's start hook can have released the poller already.
  is_exhausted = self_.owns_poller && !guarded(source, &poller::wait);
}

}  // namespace tine::detail
