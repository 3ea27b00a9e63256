#pragma once

#include <atomic>
#include <cstdint>

#include <tine/detail/observable_atomic.hpp>

namespace tine::detail {

/// One futex word that says whether a piece of work has been claimed and whether it has ended.
struct completion {
  static constexpr std::uint32_t sleeper = 1;  ///< A thread may be asleep on the word.
  static constexpr std::uint32_t done = 2;
  static constexpr std::uint32_t claimed = 4;
  static constexpr std::uint32_t nudged = 8;      ///< The waiter is asked to run the work itself.
  static constexpr std::uint32_t abandoned = 16;  ///< Nobody will collect the result.
  static constexpr std::uint32_t cancelled = 32;
  static constexpr std::uint32_t watched = 64;          ///< A future's watcher is to be notified.
  static constexpr std::uint32_t planned = 128;         ///< A future may have a cancel_plan.
  static constexpr std::uint32_t stop_requested = 256;  ///< A future's cancel() has been called.
  static constexpr std::uint32_t suspended = 512;   ///< Its coroutine has started, and has awaited.
  static constexpr std::uint32_t forwarded = 1024;  ///< A future's watcher is a forwarder.
  /// A cancelled future is still to be waited for: its work borrows from the caller, or it has
  /// taken effect unless it ends as cancelled.
  static constexpr std::uint32_t must_be_awaited = 2048;
  static constexpr unsigned flag_bits = 12;  ///< A task keeps its fp_mode above these.

  /// Acquire: pairs with finish(), after which the outcome is safe to read.
  [[nodiscard]] bool is_done() const noexcept {
    return (word.load(std::memory_order_acquire) & done) != 0;
  }

  /// Relaxed: a hint. Only try_claim() gives the right to run the work.
  [[nodiscard]] bool is_claimed() const noexcept {
    return (word.load(std::memory_order_relaxed) & claimed) != 0;
  }

  /// Relaxed: a hint. A watcher may come at any moment.
  [[nodiscard]] bool is_watched() const noexcept {
    return (word.load(std::memory_order_relaxed) & watched) != 0;
  }

  /// Relaxed: a hint. Only finish() gives the right to discard the result.
  [[nodiscard]] bool is_abandoned() const noexcept {
    return (word.load(std::memory_order_relaxed) & abandoned) != 0;
  }

  /// Relaxed: a hint, unless the flag was set before the work ended or was shared.
  [[nodiscard]] bool has_any(std::uint32_t flags) const noexcept {
    return (word.load(std::memory_order_relaxed) & flags) != 0;
  }

  /// Only before any other thread can see the word.
  void set_unshared(std::uint32_t flags) noexcept {
    word.store(word.load(std::memory_order_relaxed) | flags, std::memory_order_relaxed);
  }

  /// True for exactly one caller. Relaxed: the queue that held the work has published it.
  bool try_claim() noexcept {
    return (word.fetch_or(claimed, std::memory_order_relaxed) & claimed) == 0;
  }

  /// Wakes every waiter, who may destroy this object at once. Returns the flags that were set
  /// before: `abandoned` leaves the result to the caller to discard.
  std::uint32_t finish() noexcept;

  /// False if the work has ended, which leaves it to the caller to discard the result. Acquire and
  /// release, as finish() is: whichever comes second sees the other's writes.
  bool abandon() noexcept {
    return !is_done() && (word.fetch_or(abandoned, std::memory_order_acq_rel) & done) == 0;
  }

  observable_atomic<std::uint32_t> word{0};
};

}  // namespace tine::detail
