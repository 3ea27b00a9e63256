#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include <tine/detail/compiler.hpp>

namespace tine::detail {

/// The outside submissions that a worker has claimed and not started, oldest first. Its owner fills
/// it when it is empty; the owner and thieves alike take from the old end.
template <class T, std::size_t Capacity>
class alignas(cache_line) inbox {
 public:
  /// Owner only, and only when empty. `ticket` is the first entry's place in arrival order.
  void fill(std::span<T* const> entries, std::uint64_t ticket) noexcept {
    std::uint64_t tail = tail_.load(std::memory_order_relaxed);
    for (T* entry : entries) {
      slots_[tail++ % Capacity].store(entry, std::memory_order_relaxed);
    }
    ticket_.store(ticket, std::memory_order_relaxed);
    // Publishes the slots to take(), and precedes the caller's look for a worker to wake.
    tail_.store(tail, std::memory_order_seq_cst);
  }

  /// The oldest entry, or null.
  TINE_ALWAYS_INLINE T* pop() noexcept {
    std::uint64_t head = head_.load(std::memory_order_seq_cst);  // As in take().
    while (head != tail_.load(std::memory_order_seq_cst)) {
      T* entry = slots_[head % Capacity].load(std::memory_order_relaxed);
      if (head_.compare_exchange_weak(head, head + 1, std::memory_order_seq_cst)) {
        return entry;
      }
    }
    return nullptr;
  }

  /// Takes the older half, rounded up, as far as it fits in `into`. Returns how many.
  std::size_t take(std::span<T*> into) noexcept {
    // Sequentially consistent, as the other queues are. A slot may be refilled once head_ has
    // passed it, so what was read from it counts only if the exchange succeeds.
    std::uint64_t head = head_.load(std::memory_order_seq_cst);
    for (;;) {
      const std::uint64_t length = tail_.load(std::memory_order_seq_cst) - head;
      const std::size_t count = std::min<std::uint64_t>((length + 1) / 2, into.size());
      for (std::size_t index = 0; index < count; ++index) {
        into[index] = slots_[(head + index) % Capacity].load(std::memory_order_relaxed);
      }
      if (count == 0 ||
          head_.compare_exchange_weak(head, head + count, std::memory_order_seq_cst)) {
        return count;
      }
    }
  }

  /// Sequentially consistent, against fill(): it is the re-check that a parking worker makes.
  [[nodiscard]] bool empty() const noexcept {
    const std::uint64_t head = head_.load(std::memory_order_seq_cst);
    return head == tail_.load(std::memory_order_seq_cst);
  }

  /// Only an estimate while others use it.
  [[nodiscard]] std::uint64_t size() const noexcept {
    const std::uint64_t head = head_.load();
    return std::min<std::uint64_t>(tail_.load() - head, Capacity);
  }

  /// No entry arrived before this place. Relaxed: it only steers thieves.
  [[nodiscard]] std::uint64_t ticket() const noexcept {
    return ticket_.load(std::memory_order_relaxed);
  }

 private:
  std::atomic<std::uint64_t> head_{0};
  std::atomic<std::uint64_t> tail_{0};
  std::atomic<std::uint64_t> ticket_{0};
  std::array<std::atomic<T*>, Capacity> slots_{};
};

}  // namespace tine::detail
