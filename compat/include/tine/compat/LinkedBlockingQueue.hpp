#pragma once

#include <climits>
#include <iterator>
#include <utility>

#include <tine/compat/detail/buffer_queue.hpp>

namespace tine::compat {

/// A first-in, first-out BlockingQueue that is unbounded unless it is given a capacity.
template <class T>
class TINE_BY_CONTAINER_MODE LinkedBlockingQueue : public detail::buffer_queue<T> {
 public:
  LinkedBlockingQueue() : LinkedBlockingQueue(INT_MAX) {}
  explicit LinkedBlockingQueue(int capacity) : detail::buffer_queue<T>(capacity, false) {}

  /// Starts with copies of a range of items.
  template <class Items, class = decltype(std::begin(std::declval<const Items&>()))>
  explicit LinkedBlockingQueue(const Items& items) : LinkedBlockingQueue() {
    this->addAll(items);
  }
};

}  // namespace tine::compat
