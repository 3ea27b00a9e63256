#pragma once

// State that every thread writes is split into shards, so that threads seldom share a cache line.

#include <atomic>
#include <cstddef>

#include <tine/detail/compiler.hpp>

namespace tine::detail {

/// A guess. Beyond this many threads, some share a shard.
inline constexpr std::size_t shard_count = 16;

/// Below shard_count, and the same for the whole life of the thread. Threads get them in turn.
inline std::size_t this_threads_shard() noexcept {
  static constinit std::atomic<std::size_t> threads_seen{0};
  static constinit thread_local std::size_t shard = shard_count;
  if (TINE_UNLIKELY(shard == shard_count)) {
    // Relaxed: the number carries no data.
    shard = threads_seen.fetch_add(1, std::memory_order_relaxed) % shard_count;
  }
  return shard;
}

}  // namespace tine::detail
