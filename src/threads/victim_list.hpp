#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "threads/worker.hpp"

namespace tine::detail {

/// The workers that may have something to steal. Parked and blocked workers with empty queues are
/// left out, so that a search costs the same beside thousands of them.
///
/// It is changed under the thread set's mutex and read without. A removal moves the last entry down
/// into the hole, so a reader that goes from the back to the front misses nobody who stays listed.
/// Every access is sequentially consistent, since such a read is part of the re-check for work.
class victim_list {
 public:
  using slots = std::span<const std::atomic<worker*>>;

  /// A loop over it goes from the back to the front.
  class view {
   public:
    struct iterator {
      worker& operator*() const noexcept { return *slot->load(); }
      void operator++() noexcept { ++slot; }
      bool operator==(const iterator&) const = default;

      slots::reverse_iterator slot;
    };

    explicit view(slots listed) noexcept : listed_(listed) {}

    [[nodiscard]] iterator begin() const noexcept { return {listed_.rbegin()}; }
    [[nodiscard]] iterator end() const noexcept { return {listed_.rend()}; }
    [[nodiscard]] std::size_t size() const noexcept { return listed_.size(); }
    worker& operator[](std::size_t index) const noexcept { return *listed_[index].load(); }

    template <class Predicate>
    [[nodiscard]] TINE_ALWAYS_INLINE bool has_any(Predicate holds) const noexcept {
      std::size_t left = listed_.size();
      while (left > 0 && !holds(*listed_[left - 1].load())) {
        --left;
      }
      return left > 0;
    }

   private:
    slots listed_;
  };

  /// May hold workers that have since been removed, and some twice.
  [[nodiscard]] view read() const noexcept {
    const std::size_t size = size_.load();  // First: any later array holds at least this many.
    return view({entries_.load(), size});
  }

  /// Makes sure that add() has room for this many. Old arrays are kept for their readers.
  void reserve(std::size_t capacity) {
    if (!arrays_.empty() && arrays_.back().size() >= capacity) {
      return;
    }
    // All of the old array: a reader may pair this one with a size from before some removals.
    const slots current = arrays_.empty() ? slots() : slots(arrays_.back());
    std::vector<std::atomic<worker*>>& larger = arrays_.emplace_back(2 * capacity);
    for (std::size_t index = 0; index < current.size(); ++index) {
      larger[index] = current[index].load();
    }
    entries_ = larger.data();
  }

  void add(worker& listed) noexcept {
    if (listed.victim_index == worker::unlisted) {
      place(listed, size_.load());
      ++size_;
    }
  }

  void remove(worker& listed) noexcept {
    if (listed.victim_index != worker::unlisted) {
      place(*read().begin(), listed.victim_index);
      listed.victim_index = worker::unlisted;
      --size_;
    }
  }

 private:
  void place(worker& listed, std::size_t index) noexcept {
    listed.victim_index = index;
    entries_.load()[index] = &listed;
  }

  std::atomic<std::size_t> size_{0};
  std::atomic<std::atomic<worker*>*> entries_{nullptr};
  std::vector<std::vector<std::atomic<worker*>>> arrays_;
};

}  // namespace tine::detail
