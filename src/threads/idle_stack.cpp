#include "threads/idle_stack.hpp"

#include <algorithm>

#include "platform/process.hpp"
#include "threads/thread_set.hpp"

namespace tine::detail {
namespace {

/// The longest keep_alive when idle threads would keep the process from ending. A guess.
constexpr std::chrono::nanoseconds last_keep_alive = std::chrono::milliseconds(100);

}  // namespace

bool idle_stack::park(worker& self, bool searching) noexcept {
  self.forks.shrink();
  self.compat_forks.shrink();
  self.tasks.shrink();
  clock::time_point retire_at = no_deadline;
  {
    thread_lock held(set_);
    set_.places.deactivate(held, self, searching);
    parked_.push_back(&self);
    set_.count.clear(headcount::flag::saturated);
    // The re-check. If it finds work it picks this thread, which then never sleeps.
    set_.waker.respond(held);
    set_.lifecycle.check_quiescence(held);
    set_.progress.signal(held);
    if (set_.launcher.threads(held) > set_.size.threads_to_keep(held)) {
      const std::chrono::nanoseconds keep_alive = set_.config().keep_alive;
      retire_at =
          clock::now() +
          (platform::idle_threads_may_stay ? keep_alive : std::min(keep_alive, last_keep_alive));
    }
  }
  while (!self.parking.park(retire_at)) {
    const thread_lock held(set_);
    if (try_retire(held, self)) {
      return false;
    }
    retire_at = no_deadline;
  }
  return !self.must_leave;
}

bool idle_stack::try_retire(const thread_lock& held, worker& self) noexcept {
  const auto place = std::find(parked_.begin(), parked_.end(), &self);
  // If it is not there, an unpark is on its way.
  if (place == parked_.end() || set_.launcher.threads(held) <= set_.size.threads_to_keep(held) ||
      !set_.launcher.try_uncount_idle_thread(held)) {
    return false;
  }
  parked_.erase(place);
  return true;
}

worker* idle_stack::take_newest(const thread_lock& /*held*/) noexcept {
  if (parked_.empty()) {
    return nullptr;
  }
  worker* newest = parked_.back();
  parked_.pop_back();
  return newest;
}

void idle_stack::dismiss(thread_lock& held, int kept) noexcept {
  auto oldest = parked_.begin();
  for (; oldest != parked_.end() && set_.launcher.threads(held) > kept &&
         set_.launcher.try_uncount_idle_thread(held);
       ++oldest) {
    (*oldest)->must_leave = true;
    held.unpark_later((*oldest)->parking);
  }
  parked_.erase(parked_.begin(), oldest);
}

int idle_stack::count(const thread_lock& held) const noexcept {
  return static_cast<int>(parked_.size()) + (set_.polling.has_idle_waiter(held) ? 1 : 0);
}

}  // namespace tine::detail
