#pragma once

#include <atomic>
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
  ~call_list() {
    take_in_arrivals();
    drop_started();
  }

  /// Takes over one reference to a call that has been queued.
  void record(call& queued) noexcept {
    // Release: pairs with take_in_arrivals(). Relaxed otherwise, since the exchange decides.
    std::uintptr_t word = arrivals_.load(std::memory_order_relaxed);
    do {
      queued.next_in_list = newest_in(word);
    } while (!arrivals_.compare_exchange_weak(
        word, reinterpret_cast<std::uintptr_t>(&queued) | ((word + 1) & count_mask),
        std::memory_order_release, std::memory_order_relaxed));
    if ((word & count_mask) == count_mask) {
      if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) {
        take_in_arrivals();
        drop_started();
      }
    }
  }

  struct backlog {
    bool is_waiting = false;
    int overdue = 0;           ///< Calls that were waiting at the last review too.
    std::uint64_t oldest = 0;  ///< The oldest waiting call's number.
  };

  /// Counts up to `most` overdue calls, and drops the started ones among them.
  backlog review(int most) noexcept {
    const auto lock = lock_whole_list();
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
    const auto lock = lock_whole_list();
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
    const auto lock = lock_whole_list();
    for (call* next = oldest_; next != nullptr; next = next->next_in_list) {
      if (next->may_run_on_waiter && !next->state.is_claimed()) {
        nudge(next->state);
      }
    }
  }

  /// Claims the oldest waiting call, and hands over the call list's reference to it. Null if there
  /// is none.
  call* claim_oldest() noexcept {
    const auto lock = lock_whole_list();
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
  // The low bits of arrivals_ count the calls in it, and whoever makes them wrap tidies up. Doing
  // so for each call would take its cache line from the worker that is about to run it.
  static constexpr std::uintptr_t count_mask = 15;
  static_assert(count_mask < alignof(call));

  static call* newest_in(std::uintptr_t word) noexcept {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): tagged
    return reinterpret_cast<call*>(word & ~count_mask);
  }

  std::unique_lock<adaptive_mutex> lock_whole_list() noexcept {
    std::unique_lock lock(mutex_);
    take_in_arrivals();
    return lock;
  }

  /// Acquire: pairs with record().
  void take_in_arrivals() noexcept {
    call* const newest = newest_in(arrivals_.exchange(0, std::memory_order_acquire));
    call* in_order = nullptr;
    for (call* next = newest; next != nullptr;) {
      next = std::exchange(next->next_in_list, std::exchange(in_order, next));
    }
    if (newest != nullptr) {
      (oldest_ != nullptr ? newest_->next_in_list : oldest_) = in_order;
      newest_ = newest;
    }
  }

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

  void drop_started() noexcept {
    while (oldest_ != nullptr && oldest_->state.is_claimed()) {
      pop()->release();
    }
  }

  std::atomic<std::uintptr_t> arrivals_{0};   // A stack, so that a caller never waits for a lock.
  alignas(cache_line) adaptive_mutex mutex_;  // Guards the rest.
  call* oldest_ = nullptr;
  call* newest_ = nullptr;
  call* newest_reviewed_ = nullptr;  // The calls up to this one were here at the last review.
  std::uint64_t dropped_ = 0;
};

}  // namespace tine::detail
