#include <tine/compat/detail/buffer_queue.hpp>

namespace tine::compat::detail {

void throw_queue_full() { throw IllegalStateException("tine: the queue is full"); }

void throw_queue_empty() { throw NoSuchElementException("tine: the queue is empty"); }

int checked_capacity(int capacity) {
  if (capacity <= 0) {
    throw IllegalArgumentException(
        "tine: a queue's capacity must be above 0, and enough for the items that it starts with");
  }
  return capacity;
}

}  // namespace tine::compat::detail
