#pragma once

#include <cstdint>
#include <mutex>
#include <utility>

#include <tine/detail/adaptive_mutex.hpp>
#include <tine/detail/call.hpp>
#include <tine/detail/compiler.hpp>

#include "sync/completion_wait.hpp"

namespace tine::detail {

/// The tine::async calls of a stealing pool in order of age, whichever queues they sit in, so that
/// those that wait can be given threads. A worker that starts a call does not touch the call list:
/// started calls are dropped from the front by whoever comes next.
class alignas(cache_line) call_list {
 public:
  call_list() = default;
  call_list(const call_list&) = delete;
  call_list& operator=(const call_list&) = delete;
  ~call_list() { drop_started(); }

  /// Takes over one reference to a call that has been queued.
  void record(call& queued) noexcept {
    const std::lock_guard lock(mutex_);
    if (++recorded_ % records_per_drop == 0) {
      drop_started();
    }
    (oldest_ != nullptr ? newest_->next_in_list : oldest_) = &queued;
    newest_ = &queued;
  }

  struct backlog {
    bool is_waiting = false;
    int overdue = 0;           ///< Calls that were waiting at the last review too.
    std::uint64_t oldest = 0;  ///< The oldest waiting call's number.
  };

  /// Counts up to `most` overdue calls, and drops the started ones among them.
  backlog review(int most) noexcept {
    const std::lock_guard lock(mutex_);
    drop_started();
    backlog found{.is_waiting = oldest_ != nullptr, .oldest = dropped_};
    for (call* kept = newest_reviewed_ != nullptr ? oldest_ : nullptr;
         kept != nullptr && ++found.overdue < most;) {
      while (kept != newest_reviewed_ && kept->next_in_list->state.is_claimed()) {
        drop_after(*kept);
      }
      kept = kept != newest_reviewed_ ? kept->next_in_list : nullptr;
    }
    newest_reviewed_ = oldest_ != nullptr ? newest_ : nullptr;
    return found;
  }

  bool has_waiting_untagged_call() noexcept {
    const std::lock_guard lock(mutex_);
    const call* next = oldest_;
    while (next != nullptr &&
           (next->kind != task_kind::untagged_call || next->state.is_claimed())) {
      next = next->next_in_list;
    }
    return next != nullptr;
  }

  /// For when the system refuses threads. Asks whoever waits for a call to run it, now or later, if
  /// the call's launch policy allows that.
  void offer_to_waiters() noexcept {
    const std::lock_guard lock(mutex_);
    for (call* next = oldest_; next != nullptr; next = next->next_in_list) {
      if (next->may_run_on_waiter && !next->state.is_claimed()) {
        nudge(next->state);
      }
    }
  }

  /// Claims the oldest waiting call, and hands over the call list's reference to it. Null if there
  /// is none.
  call* claim_oldest() noexcept {
    const std::lock_guard lock(mutex_);
    while (oldest_ != nullptr) {
      call* candidate = pop();
      if (candidate->state.try_claim()) {
        return candidate;
      }
      candidate->release();
    }
    return nullptr;
  }

 private:
  // Looking at the oldest call takes its cache line from the worker that is about to run it.
  static constexpr std::uint64_t records_per_drop = 16;

  call* pop() noexcept {
    call* popped = oldest_;
    oldest_ = popped->next_in_list;
    newest_reviewed_ = newest_reviewed_ != popped ? newest_reviewed_ : nullptr;
    ++dropped_;
    return popped;
  }

  void drop_after(call& kept) noexcept {
    call* started = std::exchange(kept.next_in_list, kept.next_in_list->next_in_list);
    newest_ = newest_ != started ? newest_ : &kept;
    newest_reviewed_ = newest_reviewed_ != started ? newest_reviewed_ : &kept;
    started->release();
  }

  TINE_ALWAYS_INLINE void drop_started() noexcept {
    while (oldest_ != nullptr && oldest_->state.is_claimed()) {
      pop()->release();
    }
  }

  adaptive_mutex mutex_;
  call* oldest_ = nullptr;
  call* newest_ = nullptr;
  call* newest_reviewed_ = nullptr;  // The calls up to this one were here at the last review.
  std::uint64_t recorded_ = 0;
  std::uint64_t dropped_ = 0;
};

}  // namespace tine::detail
