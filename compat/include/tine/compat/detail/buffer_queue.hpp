#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <optional>
#include <utility>

#include <tine/compat/BlockingQueue.hpp>

namespace tine::compat::detail {

/// Throws IllegalArgumentException unless `capacity` is above zero.
TINE_API int checked_capacity(int capacity);

/// A blocking queue that stores its items: the base of LinkedBlockingQueue and ArrayBlockingQueue.
template <class T>
class TINE_BY_CONTAINER_MODE buffer_queue : public BlockingQueue<T> {
 public:
  /// Returns how many items are in the queue now.
  [[nodiscard]] int size() const final {
    const wait_guard guard(lock_);
    return size_;
  }

  /// Returns how many more items fit now, which is the capacity less size().
  [[nodiscard]] int remainingCapacity() const final { return capacity_ - size(); }

 protected:
  /// Constructs an empty queue for at most `capacity` items, which serves waiting threads in order
  /// if `is_fair`. Throws IllegalArgumentException unless `capacity` is above zero.
  buffer_queue(int capacity, bool is_fair)
      : capacity_(checked_capacity(capacity)), is_fair_(is_fair) {}

 private:
  using typename BlockingQueue<T>::filter_type;

  /// As in Java, a call that cannot wait does not queue behind those that do.
  [[nodiscard]] bool keeps_order(patience allowed) const noexcept {
    return is_fair_ && allowed.timeout.count() > 0;
  }

  bool insert(T& item, patience allowed) final {
    wait_guard guard(lock_, allowed);
    if (!guard.await(lock_.lines[0], keeps_order(allowed), [this] { return size_ < capacity_; })) {
      return false;
    }
    items_.push_back(std::move(item));
    ++size_;
    return true;
  }

  std::optional<T> extract(patience allowed) final {
    std::optional<T> oldest;
    wait_guard guard(lock_, allowed);
    if (guard.await(lock_.lines[1], keeps_order(allowed), [this] { return size_ > 0; })) {
      oldest.emplace(std::move(items_.front()));
      items_.pop_front();
      --size_;
    }
    return oldest;
  }

  int drain(int most, const std::function<void(T&)>& receive) final {
    const wait_guard guard(lock_);
    int drained = 0;
    for (; drained < most && size_ > 0; ++drained, --size_) {
      receive(items_.front());
      items_.pop_front();
    }
    return drained;
  }

  // It never assigns an item, since a record with const fields cannot be assigned.
  int erase(int most, const filter_type& filter) final {
    std::deque<T> before;  // The erased items are destroyed with it, after the unlocking.
    const wait_guard guard(lock_);
    std::deque<T*> staying;
    int erased = 0;
    for (T& item : items_) {
      erased < most&& filter(item) ? static_cast<void>(++erased) : staying.push_back(&item);
    }
    if (erased > 0) {
      for (T* item : staying) {
        before.push_back(std::move_if_noexcept(*item));
      }
      items_.swap(before);
      size_ -= erased;
    }
    return erased;
  }

  bool find(const filter_type& filter) const final {
    const wait_guard guard(lock_);
    return std::any_of(items_.begin(), items_.end(), std::cref(filter));
  }

  mutable wait_lock lock_;  // Its lines are of those who put and of those who take.
  int size_ = 0;
  const int capacity_;
  const bool is_fair_;
  std::deque<T> items_;
};

}  // namespace tine::compat::detail
