#pragma once

#include <algorithm>
#include <atomic>
#include <utility>

#include "sync/stack_state.hpp"

namespace tine::detail {

/// Counts the strands of work that algorithms may still add beside those that exist. A strand is
/// counted from its fork, not from its theft, so the scheduler need know nothing of the cap.
///
/// Acquire and release, with each other: a strand's work comes before that of the one in its place.
class concurrency_cap {
 public:
  concurrency_cap(int threads, concurrency_cap* outer) noexcept
      : limit_(outer != nullptr ? std::min(threads, outer->limit_) : threads),
        spare_(threads - 1),
        outer_(outer) {}

  [[nodiscard]] int limit() const noexcept { return limit_; }

  bool try_add_strand() noexcept {
    int seen = spare_.load(std::memory_order_relaxed);
    do {
      if (seen == 0) {
        return false;
      }
    } while (!spare_.compare_exchange_weak(seen, seen - 1, std::memory_order_acquire,
                                           std::memory_order_relaxed));
    if (outer_ != nullptr && !outer_->try_add_strand()) {
      spare_.fetch_add(1, std::memory_order_release);
      return false;
    }
    return true;
  }

  void end_strand() noexcept {
    for (concurrency_cap* each = this; each != nullptr; each = each->outer_) {
      each->spare_.fetch_add(1, std::memory_order_release);
    }
  }

 private:
  const int limit_;
  std::atomic<int> spare_;
  concurrency_cap* const outer_;
};

/// Puts the calling code under a cap, or under none, while it lives.
class cap_scope {
 public:
  explicit cap_scope(concurrency_cap* cap) noexcept : outer_(std::exchange(this_stack.cap, cap)) {}
  ~cap_scope() { this_stack.cap = outer_; }
  cap_scope(const cap_scope&) = delete;
  cap_scope& operator=(const cap_scope&) = delete;

 private:
  concurrency_cap* const outer_;
};

}  // namespace tine::detail
