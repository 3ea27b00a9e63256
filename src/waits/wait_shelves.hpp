#pragma once

// The memory behind the table of waits. The GDB script reads it too.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "sync/shards.hpp"

namespace tine::detail {

using wait_slot = std::atomic<std::uintptr_t>;

/// The start of a mapping whose rest is slots, each zero or the address of a noted_wait. It is
/// never unmapped.
struct wait_segment {
  /// Added to an address while a visit reads that wait.
  static constexpr std::uintptr_t being_read = 1;

  const wait_segment* older;
  wait_slot* slots;
  std::size_t size;
};

/// The segments in which some of the threads list their waits. Only the newest gets new ones.
struct alignas(cache_line) wait_shelf {
  std::atomic<wait_segment*> newest{nullptr};
  // Relaxed: they only steer the search, so threads that share a shelf may lose each other's
  // counts.
  std::atomic<std::size_t> cursor{0};
  std::atomic<std::size_t> misses{0};  ///< The slots that were taken, since the cursor was zero.
};

inline constinit std::array<wait_shelf, shard_count> wait_shelves;

}  // namespace tine::detail
