#pragma once

/// @file
/// tine::compat::ArrayBlockingQueue, a blocking queue of a fixed capacity.

#include <tine/compat/detail/buffer_queue.hpp>

namespace tine::compat {

/// A first-in, first-out BlockingQueue that holds a fixed number of items at most.
template <class T>
class TINE_BY_CONTAINER_MODE ArrayBlockingQueue : public detail::buffer_queue<T> {
 public:
  /// Creates an empty queue for at most `capacity` items. If it is `fair`, a call that may wait
  /// never goes ahead of a thread that is already waiting. Throws IllegalArgumentException unless
  /// `capacity` is above zero.
  explicit ArrayBlockingQueue(int capacity, bool fair = false)
      : detail::buffer_queue<T>(capacity, fair) {}

  /// Creates a queue for at most `capacity` items that starts with copies of the range `items`, and
  /// serves waiting threads in order if it is `fair`. Throws IllegalArgumentException if the items
  /// do not fit, or if `capacity` is not above zero.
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
