#pragma once

#include <array>
#include <atomic>

#include "sync/shards.hpp"
#include "threads/thread_lock.hpp"
#include "threads/worker.hpp"

namespace tine::detail {

/// Lends worker records to outside threads, each for one join, loop or group.
///
/// A guest leaves its record on its thread's seat, and finds it there the next time, so that it
/// takes no lock. To the rest of the pool, it is blocked in between.
class guest_seats {
 public:
  explicit guest_seats(thread_set& set) noexcept : set_(set) {}

  worker& admit();
  void dismiss(worker& guest) noexcept;

 private:
  struct alignas(cache_line) seat {
    /// Acquire and release: each exchange hands the record on to the next.
    std::atomic<worker*> record{nullptr};
  };

  worker* swap_with_own_seat(worker* left) noexcept;

  thread_set& set_;
  std::array<seat, shard_count> seats_;
};

}  // namespace tine::detail
