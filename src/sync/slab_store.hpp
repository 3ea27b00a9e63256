#pragma once

#include <cstddef>
#include <span>

#include <tine/detail/adaptive_mutex.hpp>
#include <tine/detail/compiler.hpp>

namespace tine::detail {

/// Blocks of one size, handed out and taken back in batches. They are cut from slabs, and a slab
/// goes back to the system when all its blocks are free.
///
/// Free blocks are marked in a bitmap and never written to. A block is usually freed by a
/// different core than allocates it next, so a list through the blocks would miss the cache at
/// every link.
class alignas(cache_line) slab_store {
 public:
  constexpr explicit slab_store(std::size_t block_size) noexcept : block_size_(block_size) {}

  /// Fills the front of `blocks` with at least one, in falling order of address, and returns how
  /// many. Throws std::bad_alloc.
  std::size_t take(std::span<void*> blocks);

  void give_back(std::span<void* const> blocks) noexcept;

  /// Held across fork(), so that the child finds the store whole.
  adaptive_mutex& mutex() noexcept { return mutex_; }

 private:
  struct slab;

  void link(slab& open) noexcept;
  void unlink(slab& open) noexcept;

  adaptive_mutex mutex_;
  std::size_t block_size_;
  // The slabs with a free block. Taking from the first lets the later ones empty.
  slab* first_ = nullptr;
  slab* last_ = nullptr;
  int empty_slabs_ = 0;
  bool has_had_slab_ = false;
};

}  // namespace tine::detail
