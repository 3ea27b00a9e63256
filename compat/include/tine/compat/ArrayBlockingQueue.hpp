#pragma once

#include <tine/compat/detail/buffer_queue.hpp>

namespace tine::compat {

/// A first-in, first-out BlockingQueue of a fixed capacity. If it is `fair`, a thread that may wait
/// never goes ahead of one that is waiting.
template <class T>
class TINE_BY_CONTAINER_MODE ArrayBlockingQueue : public detail::buffer_queue<T> {
 public:
  explicit ArrayBlockingQueue(int capacity, bool fair = false)
      : detail::buffer_queue<T>(capacity, fair) {}

  /// Starts with copies of a range of items. Throws IllegalArgumentException if they do not fit.
  template <class Items>
  ArrayBlockingQueue(int capacity, bool fair, const Items& items)
      : ArrayBlockingQueue(capacity, fair) {
    for (const auto& item : items) {
      detail::checked_capacity(this->remainingCapacity());
      this->add(item);
    }
  }
};

}  // namespace tine::compat
