#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include <tine/detail/compiler.hpp>
#include <tine/detail/sanitizer.hpp>
#include <tine/detail/unwinding.hpp>

namespace tine::detail {

/// A growable Chase-Lev deque of pointers. Its owner pushes and pops the newest entry; any thread
/// steals the oldest. Positions are 64 bits wide and never wrap. Another thread may act as the
/// owner while a lock keeps the real one away.
///
/// Every access to top_ and bottom_ that decides a race is sequentially consistent: pop() writes
/// bottom_ and then reads top_, steal() does the opposite, so one of them sees the other. There
/// are no stand-alone fences, which ThreadSanitizer cannot follow. The owner moves bottom_ by
/// adding to it, which on x86 measured faster than a sequentially consistent store.
template <class T, std::int64_t InitialCapacity = 128>
class work_deque {
 public:
  using position = std::int64_t;

  /// Owner only. Throws std::bad_alloc, changing nothing, if the deque cannot grow.
  TINE_ALWAYS_INLINE void push(T* entry) {
    position bottom = end();
    if (TINE_UNLIKELY(bottom >= limit_)) {
      make_room(1);
      bottom = end();  // The same, but keeping it across the call would cost a register.
    }
    publish(bottom, entry);
  }

  /// Owner only.
  [[nodiscard]] TINE_ALWAYS_INLINE bool has_room() const noexcept { return end() < limit_; }

  /// Owner only. False if that takes memory, and there is none.
  bool try_make_room(position entries = 1) noexcept {
    TINE_TRY {
      while (end() + entries > limit_) {
        make_room(entries);
      }
    }
    TINE_CATCH_ALL { return false; }
    return true;
  }

  /// Owner only, and only if there is room.
  TINE_ALWAYS_INLINE void push_into_room(T* entry) noexcept { publish(end(), entry); }

  /// The same for several entries, which `next_older` returns from the newest to the oldest.
  template <class Source>
  void push_into_room(position entries, Source next_older) noexcept {
    for (position index = end() + entries; index-- > end();) {
      slots_[index & mask_].store(next_older(), std::memory_order_relaxed);
    }
    sanitizer::release(&bottom_);
    bottom_.fetch_add(entries, std::memory_order_seq_cst);  // As in publish().
  }

  /// Owner only. Null if the deque is empty.
  TINE_ALWAYS_INLINE T* pop() noexcept {
    const position last = end() - 1;
    const position top = retreat();
    if (TINE_LIKELY(top < last)) {
      return slots_[last & mask_].load(std::memory_order_relaxed);
    }
    return pop_contested(top, last);
  }

  /// Owner only. Pops `entry` if it is the newest.
  TINE_ALWAYS_INLINE bool pop_if_newest(const T* entry) noexcept {
    return pop_if([entry](const T* newest) { return newest == entry; }) != nullptr;
  }

  /// Owner only. Pops the newest entry if `wanted(entry)`, which must not read through the pointer,
  /// and may be given null. The relaxed loads only decide whether to try.
  template <class Predicate>
  TINE_ALWAYS_INLINE T* pop_if(Predicate wanted) noexcept {
    const position last = end() - 1;
    T* newest = slots_[last & mask_].load(std::memory_order_relaxed);
    if (TINE_UNLIKELY(!wanted(newest))) {
      return nullptr;
    }
    const position top = retreat();
    return TINE_LIKELY(top < last) ? newest : pop_contested(top, last);
  }

  /// Owner only. Takes `entry` out from wherever it is; the newest entry may fill its place.
  /// Thieves may miss entries meanwhile, as after a pop().
  bool remove(const T* entry) noexcept {
    for (position low = top_.load(), high = end() - 1; low <= high; ++low, --high) {
      if (holds_at(high, entry) || holds_at(low, entry)) {
        return remove_at(holds_at(high, entry) ? high : low);
      }
    }
    return false;
  }

  /// Owner only. Moves up to `count` of the newest wanted entries at or above `floor` to the
  /// newest end, and returns how many. Thieves may miss entries meanwhile, as after a pop().
  template <class Predicate>
  position raise(position floor, position count, Predicate wanted) noexcept {
    position last = end();
    position found = 0;
    while (found < count && end() > floor) {
      const position before = end();
      T* entry = pop();
      found += entry != nullptr && wanted(entry) ? 1 : 0;
      if (end() == before) {  // That was the oldest: its position is spent, so it needs a new one.
        if (entry != nullptr) {
          slots_[last++ & mask_].store(entry, std::memory_order_relaxed);
        }
        break;
      }
    }
    // The popped entries are still in their slots, where no thief can claim them.
    for (position from = end(), to = from; from < last; ++from) {
      T* entry = slots_[from & mask_].load(std::memory_order_relaxed);
      if (!wanted(entry)) {
        slots_[from & mask_].store(slots_[to & mask_].exchange(entry, std::memory_order_relaxed),
                                   std::memory_order_relaxed);
        ++to;
      }
    }
    bottom_.store(last, std::memory_order_seq_cst);  // As in push().
    return found;
  }

  /// Null if the deque is empty, or if another thread took the oldest entry first.
  T* steal() noexcept {
    return steal_if([](position /*at*/, const T* /*entry*/) { return true; });
  }

  /// Steals only if `wanted(position, entry)`, which must not read through the pointer.
  template <class Predicate>
  T* steal_if(Predicate wanted) noexcept {
    position top = top_.load(std::memory_order_seq_cst);
    if (top >= bottom_.load(std::memory_order_seq_cst)) {
      return nullptr;
    }
    // Sequentially consistent, against replace_ring(): it sees this thief, or the thief its ring.
    thieves_.fetch_add(1, std::memory_order_seq_cst);
    T* entry =
        shared_ring_.load(std::memory_order_seq_cst)->at(top).load(std::memory_order_relaxed);
    thieves_.fetch_sub(1, std::memory_order_seq_cst);
    const bool won =
        wanted(top, entry) && top_.compare_exchange_strong(top, top + 1, std::memory_order_seq_cst);
    if (won) {
      sanitizer::acquire(&bottom_);  // Not for a mere look, which would order all workers' tasks.
    }
    return won ? entry : nullptr;
  }

  /// Sequentially consistent, against push(): it is the re-check that a parking worker makes.
  [[nodiscard]] bool empty() const noexcept {
    const position top = top_.load(std::memory_order_seq_cst);
    return top >= bottom_.load(std::memory_order_seq_cst);
  }

  /// Exact only while nobody pushes or takes.
  [[nodiscard]] position size() const noexcept {
    const position top = top_.load();
    const position bottom = bottom_.load();
    return bottom > top ? bottom - top : 0;
  }

  /// Owner only. Where the next push will go.
  [[nodiscard]] TINE_ALWAYS_INLINE position end() const noexcept {
    return bottom_.load(std::memory_order_relaxed);
  }

  /// Owner only. Gives back the memory of a burst, if the deque is empty.
  void shrink() noexcept {
    if (mask_ >= InitialCapacity && empty()) {
      TINE_TRY { replace_ring(InitialCapacity); }
      TINE_CATCH_ALL {
        return;  // There is no memory, and the large ring still works.
      }
    }
  }

 private:
  struct ring {
    explicit ring(position capacity)
        : mask(capacity - 1), entries(new std::atomic<T*>[static_cast<std::size_t>(capacity)]()) {}
    std::atomic<T*>& at(position index) { return entries.get()[index & mask]; }
    position mask;
    std::unique_ptr<std::atomic<T*>[]> entries;
    std::unique_ptr<ring> replaced;  // Kept while a thief may be reading it.
  };

  TINE_ALWAYS_INLINE void publish(position bottom, T* entry) noexcept {
    slots_[bottom & mask_].store(entry, std::memory_order_relaxed);
    sanitizer::release(&bottom_);
    // Publishes the entry to steal(), and precedes the caller's look for a worker to wake.
    bottom_.fetch_add(1, std::memory_order_seq_cst);
  }

  /// Hides the newest entry from later thieves, and returns how far the earlier ones have come.
  TINE_ALWAYS_INLINE position retreat() noexcept {
    bottom_.fetch_sub(1, std::memory_order_seq_cst);
    return top_.load(std::memory_order_seq_cst);
  }

  __attribute__((noinline)) T* pop_contested(position top, position last) noexcept {
    const bool won =
        top == last && top_.compare_exchange_strong(top, top + 1, std::memory_order_seq_cst);
    // Relaxed: the deque is empty before and after, so this publishes nothing.
    bottom_.store(last + 1, std::memory_order_relaxed);
    return won ? slots_[last & mask_].load(std::memory_order_relaxed) : nullptr;
  }

  // Relaxed: only the owner writes slots.
  [[nodiscard]] bool holds_at(position at, const T* entry) const noexcept {
    return slots_[at & mask_].load(std::memory_order_relaxed) == entry;
  }

  /// A pop() of everything from `at` upwards, which then puts back all but that entry.
  bool remove_at(position at) noexcept {
    const position last = end() - 1;
    bottom_.store(at, std::memory_order_seq_cst);
    position top = top_.load(std::memory_order_seq_cst);
    if (top < at) {
      slots_[at & mask_].store(slots_[last & mask_].load(std::memory_order_relaxed),
                               std::memory_order_relaxed);
      bottom_.store(last, std::memory_order_seq_cst);  // As in push().
      return true;
    }
    const bool won = top == at && top_.compare_exchange_strong(top, top + 1);
    bottom_.store(last + 1, std::memory_order_seq_cst);
    return won;
  }

  TINE_COLD void make_room(position entries) {
    const position capacity = ring_ != nullptr ? mask_ + 1 : 0;
    // Acquire: pairs with the exchange in steal_if(), whose read of a slot precedes its reuse.
    limit_ = top_.load(std::memory_order_acquire) + capacity;
    if (end() + entries > limit_) {
      replace_ring(capacity == 0 ? InitialCapacity : 2 * capacity);
    }
  }

  void replace_ring(position capacity) {
    auto fresh = std::make_unique<ring>(capacity);
    const position top = top_.load(std::memory_order_acquire);  // As in make_room().
    for (position index = top; index < end(); ++index) {
      fresh->at(index).store(slots_[index & mask_].load(std::memory_order_relaxed),
                             std::memory_order_relaxed);
    }
    fresh->replaced = std::move(ring_);
    ring_ = std::move(fresh);
    slots_ = ring_->entries.get();
    mask_ = capacity - 1;
    limit_ = top + capacity;
    shared_ring_.store(ring_.get(), std::memory_order_seq_cst);
    if (thieves_.load(std::memory_order_seq_cst) == 0) {
      ring_->replaced.reset();
    }
  }

  // Written by thieves.
  alignas(cache_line) std::atomic<position> top_{0};
  std::atomic<int> thieves_{0};
  std::atomic<ring*> shared_ring_{nullptr};

  // Written by the owner alone.
  alignas(cache_line) std::atomic<position> bottom_{0};
  position limit_ = 0;  // Pushes below this position are known to fit.
  position mask_ = 0;
  std::atomic<T*>* slots_ = &no_slot_;
  std::atomic<T*> no_slot_{nullptr};  // What pop_if() reads until there is a ring.
  std::unique_ptr<ring> ring_;
};

}  // namespace tine::detail
