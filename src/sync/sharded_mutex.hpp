#pragma once

#include <array>
#include <mutex>

#include <tine/detail/compiler.hpp>

#include "sync/shards.hpp"

namespace tine::detail {

/// A mutex for data that is often read and seldom changed. A reader locks only its own thread's
/// shard, and a writer locks them all.
class sharded_mutex {
 public:
  [[nodiscard]] std::unique_lock<std::mutex> lock_for_reading() noexcept {
    return std::unique_lock(shards_[this_threads_shard()].mutex);
  }

  void lock() noexcept {
    for (shard& each : shards_) {
      each.mutex.lock();
    }
  }

  void unlock() noexcept {
    for (shard& each : shards_) {
      each.mutex.unlock();
    }
  }

 private:
  struct alignas(cache_line) shard {
    std::mutex mutex;
  };

  std::array<shard, shard_count> shards_;
};

}  // namespace tine::detail
