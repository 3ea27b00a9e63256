#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <utility>

#include <tine/detail/adaptive_mutex.hpp>
#include <tine/detail/compiler.hpp>

namespace tine::detail {

/// The FIFO queue of outside submissions, linked through T::next so that pushing cannot fail.
///
/// Producers push on a lock-free stack, so one that is preempted holds nobody up. A consumer takes
/// that whole stack and reverses it into the ready list, from which consumers claim batches under a
/// lock that producers never touch.
///
/// A gate shares the stack's word. While it is shut, try_push() fails and the producer has to ask
/// the thread set, which settles its race with shutdown and with the last thread's retirement.
///
/// Whatever makes the queue non-empty is sequentially consistent, against the headcount.
template <class T>
class submission_queue {
 public:
  struct batch {
    std::size_t count = 0;
    std::uint64_t ticket = 0;  ///< How many entries were claimed before it.
  };

  bool try_push(T& entry) noexcept { return push_unless(gate, entry); }
  void push_past_gate(T& entry) noexcept { push_unless(0, entry); }

  void open_gate() noexcept { incoming_.fetch_and(~gate); }
  void shut_gate() noexcept { incoming_.fetch_or(gate); }

  /// Claims the oldest entries: a `sharers`-th of the backlog and one more, as far as they fit.
  /// Inlined, so that a claim of one entry needs no division and no loop.
  TINE_ALWAYS_INLINE batch claim(std::span<T*> into, std::size_t sharers) noexcept {
    if (empty()) {
      return {};
    }
    const std::lock_guard lock(claim_mutex_);
    std::size_t ready = ready_count_.load(std::memory_order_relaxed);  // Written under the lock.
    if (ready == 0) {
      ready = reverse_incoming();
    }
    const batch claimed{std::min({ready, ready / sharers + 1, into.size()}), claimed_count()};
    for (std::size_t index = 0; index < claimed.count; ++index) {
      into[index] = ready_;
      ready_ = ready_->next;
    }
    claimed_count_.store(claimed.ticket + claimed.count, std::memory_order_relaxed);
    // Not a fence: until it is seen, the queue only looks fuller than it is. Release: pairs with
    // empty().
    ready_count_.store(ready - claimed.count, std::memory_order_release);
    return claimed;
  }

  /// Unlinks the entries for which `dispose` returns true, and does not touch them again. Returns
  /// how many are left, in their old order.
  template <class Dispose>
  std::size_t sweep(Dispose dispose) noexcept {
    const std::lock_guard lock(claim_mutex_);
    T* const older = std::exchange(ready_, nullptr);
    reverse_incoming();
    T* const newer = ready_;
    T** end = &ready_;
    std::size_t kept = 0;
    for (T* rest : {older, newer}) {
      while (rest != nullptr) {
        if (T* entry = std::exchange(rest, rest->next); !dispose(*entry)) {
          *std::exchange(end, &entry->next) = entry;
          ++kept;
        }
      }
    }
    *end = nullptr;
    ready_count_.store(kept);
    return kept;
  }

  /// Calls `read` with the oldest entry that is `wanted`, if there is one. Nobody can claim it
  /// meanwhile.
  template <class Wanted, class Read>
  void read_oldest(Wanted wanted, Read read) noexcept {
    const std::lock_guard lock(claim_mutex_);
    const T* found = ready_;
    while (found != nullptr && !wanted(*found)) {
      found = found->next;
    }
    for (const T* each = found == nullptr ? newest_in(incoming_.load()) : nullptr; each != nullptr;
         each = each->next) {
      found = wanted(*each) ? each : found;
    }
    if (found != nullptr) {
      read(*found);
    }
  }

  /// Reads in the direction that entries move, so that it misses none on its way.
  [[nodiscard]] bool empty() const noexcept {
    return (incoming_.load() & ~gate) == 0 && ready_count_.load() == 0;
  }

  /// Relaxed: it only steers thieves.
  [[nodiscard]] std::uint64_t claimed_count() const noexcept {
    return claimed_count_.load(std::memory_order_relaxed);
  }

 private:
  static constexpr std::uintptr_t gate = 1;

  static T* newest_in(std::uintptr_t word) noexcept {
    return reinterpret_cast<T*>(word & ~gate);  // NOLINT(performance-no-int-to-ptr): tagged
  }

  bool push_unless(std::uintptr_t refusal, T& entry) noexcept {
    std::uintptr_t word = incoming_.load(std::memory_order_relaxed);  // The exchange decides.
    do {
      if ((word & refusal) != 0) {
        return false;
      }
      entry.next = newest_in(word);
    } while (!incoming_.compare_exchange_weak(
        word, reinterpret_cast<std::uintptr_t>(&entry) | (word & gate)));
    return true;
  }

  __attribute__((noinline)) std::size_t reverse_incoming() noexcept {
    ready_count_.store(1);  // So that empty() stays false while the entries are in neither place.
    std::size_t count = 0;
    for (T* entry = newest_in(incoming_.fetch_and(gate)); entry != nullptr; ++count) {
      T* older = entry->next;
      entry->next = ready_;
      ready_ = entry;
      entry = older;
    }
    return count;
  }

  alignas(cache_line) std::atomic<std::uintptr_t> incoming_{gate};

  alignas(cache_line) adaptive_mutex claim_mutex_;
  T* ready_ = nullptr;
  std::atomic<std::size_t> ready_count_{0};
  std::atomic<std::uint64_t> claimed_count_{0};
};

}  // namespace tine::detail
