#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>

#include <tine/detail/adaptive_mutex.hpp>
#include <tine/detail/call.hpp>
#include <tine/detail/compiler.hpp>

namespace tine::detail {

/// The tine::async calls of a stealing pool in order of age, whichever queues they sit in, so that
/// the oldest can be given a thread. A worker that starts a call does not touch the ledger: started
/// calls are dropped from the front by whoever comes next.
class alignas(cache_line) call_ledger {
 public:
  call_ledger() = default;
  call_ledger(const call_ledger&) = delete;
  call_ledger& operator=(const call_ledger&) = delete;
  ~call_ledger() { drop_started(); }

  /// Takes over one reference to a call that has been queued.
  void record(call& queued) noexcept {
    const std::lock_guard lock(mutex_);
    if (++recorded_ % records_per_drop == 0) {
      drop_started();
    }
    (oldest_ != nullptr ? newest_->next_in_ledger : oldest_) = &queued;
    newest_ = &queued;
  }

  /// The serial number of the oldest call that has not started, if there is one.
  std::optional<std::uint64_t> oldest_waiting() noexcept {
    const std::lock_guard lock(mutex_);
    drop_started();
    return oldest_ != nullptr ? std::optional(dropped_) : std::nullopt;
  }

  /// Claims that call, and hands over the ledger's reference to it. Null if there is none.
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

  /// Set while a thread is on its way to claim_oldest(). Relaxed: it only paces the monitor.
  std::atomic<bool> thread_on_its_way{false};

 private:
  // Looking at the oldest call takes its cache line from the worker that is about to run it.
  static constexpr std::uint64_t records_per_drop = 16;

  call* pop() noexcept {
    call* popped = oldest_;
    oldest_ = popped->next_in_ledger;
    ++dropped_;
    return popped;
  }

  TINE_ALWAYS_INLINE void drop_started() noexcept {
    while (oldest_ != nullptr && oldest_->state.is_claimed()) {
      pop()->release();
    }
  }

  adaptive_mutex mutex_;
  call* oldest_ = nullptr;
  call* newest_ = nullptr;
  std::uint64_t recorded_ = 0;
  std::uint64_t dropped_ = 0;
};

}  // namespace tine::detail
