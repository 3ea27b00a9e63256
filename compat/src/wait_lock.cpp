#include <algorithm>
#include <atomic>
#include <utility>

#include <absl/cleanup/cleanup.h>

#include <tine/compat/detail/wait_lock.hpp>

#include "blocking.hpp"
#include "current_thread.hpp"
#include "waiting_room.hpp"

namespace tine::compat::detail {

struct waiter : core::list_node<> {
  enum class state : std::uint8_t { awake, asleep, notified };

  explicit waiter(const std::function<bool()>& condition) noexcept : ready(condition) {}

  [[nodiscard]] bool is_notified() const noexcept { return now == state::notified; }

  /// Returns when notified, interrupted or past the deadline.
  void pause(bool is_interruptible, clock::time_point deadline) {
    if (state expected = state::awake; now.compare_exchange_strong(expected, state::asleep)) {
      const compensation blocked(at_thread_limit::block_anyway);
      const auto notified = [this] { return is_notified(); };
      is_interruptible ? sleep_in_room(this, notified, deadline)
                       : await_in_room(this, notified, on_interrupt::carry_on, deadline);
    }
  }

  const std::function<bool()>& ready;
  std::atomic<state> now{state::awake};  // Only `asleep` is stored without the lock.
};

// Meanwhile nobody in the line is woken. So while items come fast, one thread takes them all and
// the rest stay asleep.
bool wait_guard::spin_for(wait_line& line, const std::function<bool()>& ready) {
  constexpr int looks = 10;  // Of 2 us each: about what a sleep and a wake-up cost together.
  line.has_spinner_ = true;
  bool is_ready = false;
  for (int look = 0; look < looks && !is_ready; ++look) {
    unlock_and_wake();
    core::patient_mutex::stay_away();
    lock_.mutex.lock();
    is_ready = ready();
  }
  line.has_spinner_ = false;
  return is_ready;
}

wait_end wait_guard::wait(wait_line& line, bool is_fair, const std::function<bool()>& ready) {
  if (allowed_.timeout.count() == 0) {
    return wait_end::timed_out;
  }
  const clock::time_point deadline =
      allowed_.timeout == core::longest_timeout ? no_deadline : clock::now() + allowed_.timeout;
  if (!is_fair && !line.has_spinner_ && spin_for(line, ready)) {
    return wait_end::ready;
  }
  waiter self(ready);
  line.waiters_.push_back(self);
  ++line.length_;
  const absl::Cleanup leave = [&] {
    self.unlink();
    --line.length_;
  };
  const auto is_next = [&] { return &line.waiters_.front() == &self; };
  for (;;) {
    self.now = waiter::state::awake;
    {
      unlock_and_wake();
      const absl::Cleanup relock = [this] { lock_.mutex.lock(); };
      self.pause(allowed_.is_interruptible, deadline);
    }
    if (const Thread* thread = current_thread_if_known();
        allowed_.is_interruptible && thread != nullptr && thread->isInterrupted()) {
      return wait_end::interrupted;
    }
    if ((!is_fair || is_next()) && ready()) {
      return wait_end::ready;
    }
    if (has_passed(deadline)) {
      return wait_end::timed_out;
    }
  }
}

void wait_guard::notify(wait_line& line) noexcept {
  if (line.length_ == 0 || line.has_spinner_) {
    return;
  }
  waiter& first = line.waiters_.front();
  if (first.is_notified() || !first.ready() ||
      first.now.exchange(waiter::state::notified) != waiter::state::asleep) {
    return;
  }
  if (auto* vacant = std::ranges::find(to_wake_, nullptr); vacant != to_wake_.end()) {
    *vacant = &first;
  } else {
    wake_room(&first);
  }
}

void wait_guard::unlock_and_wake() noexcept {
  for (wait_line& line : lock_.lines) {
    notify(line);
  }
  lock_.mutex.unlock();
  for (const void* sleeper : std::exchange(to_wake_, {})) {
    if (sleeper != nullptr) {
      wake_room(sleeper);
    }
  }
}

}  // namespace tine::compat::detail
