#pragma once

/// @file
/// tine::compat::LinkedBlockingQueue, a blocking queue whose bound is optional.

#include <climits>
#include <iterator>
#include <utility>

#include <tine/compat/detail/buffer_queue.hpp>

namespace tine::compat {

/// A first-in, first-out BlockingQueue that is unbounded unless it is given a capacity.
template <class T>
class TINE_BY_CONTAINER_MODE LinkedBlockingQueue : public detail::buffer_queue<T> {
 public:
  /// Creates an empty queue with no practical bound: its capacity is `INT_MAX`.
  LinkedBlockingQueue() : LinkedBlockingQueue(INT_MAX) {}

  /// Creates an empty queue for at most `capacity` items. Throws IllegalArgumentException unless
  /// `capacity` is above zero.
  explicit LinkedBlockingQueue(int capacity) : detail::buffer_queue<T>(capacity, false) {}

  /// Creates an unbounded queue that starts with copies of the range `items`. Throws
  /// NullPointerException for a null item.
  template <class Items, class = decltype(std::begin(std::declval<const Items&>()))>
  explicit LinkedBlockingQueue(const Items& items) : LinkedBlockingQueue() {
    this->addAll(items);
  }
};

}  // namespace tine::compat
