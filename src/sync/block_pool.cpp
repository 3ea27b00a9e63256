// Each thread keeps a few free blocks of each size, and trades batches with a shared slab_store.

#include "sync/block_pool.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <new>
#include <span>
#include <utility>

#include <tine/detail/block_pool.hpp>
#include <tine/detail/sanitizer.hpp>

#include "platform/cpus.hpp"
#include "platform/thread.hpp"
#include "sync/slab_store.hpp"

namespace tine::detail {
namespace {

// Guesses.
constexpr std::size_t batch_size = 64;
constexpr std::size_t prefetch_distance = 4;

template <std::size_t... Index>
constexpr auto make_stores(std::index_sequence<Index...> /*indices*/) {
  return std::array{slab_store(block_sizes[Index])...};
}

constinit auto stores = make_stores(std::make_index_sequence<block_sizes.size()>{});

struct shelf {
  std::size_t count = 0;
  std::array<void*, 2 * batch_size> blocks;
};

// On the heap: a library that dlopen loads has little room for fast thread-local data.
using thread_cache = std::array<shelf, block_sizes.size()>;
constinit thread_local thread_cache* this_cache TINE_FAST_TLS = nullptr;

void drop_cache(void* cache) noexcept {
  const std::unique_ptr<thread_cache> dropped(static_cast<thread_cache*>(cache));
  this_cache = nullptr;
  for (std::size_t index = 0; index < stores.size(); ++index) {
    const shelf& held = (*dropped)[index];
    if (held.count > 0) {
      stores[index].give_back(std::span(held.blocks).first(held.count));
    }
  }
}

/// False if there is no memory for a cache.
bool ensure_cache() noexcept {
  if (this_cache == nullptr) {
    static constinit platform::thread_exit_hook at_thread_exit(drop_cache);
    std::unique_ptr<thread_cache> fresh(new (std::nothrow) thread_cache);
    if (fresh != nullptr && at_thread_exit.arm(fresh.get())) {
      this_cache = fresh.release();
    }
  }
  return this_cache != nullptr;
}

std::align_val_t alignment_of(block_kind kind) noexcept {
  const auto index = static_cast<std::size_t>(kind);
  return std::align_val_t{index < block_sizes.size()
                              ? block_alignment
                              : std::size_t{1} << (index - block_sizes.size())};
}

// Where pooling is forbidden no thread has a cache, so every block comes by these two.

TINE_COLD void* refill_and_allocate(std::size_t index, std::size_t size) {
  if (sanitizer::forbids_pooling()) {
    return ::operator new (size, std::align_val_t{block_alignment});
  }
  if (!ensure_cache()) {
    throw std::bad_alloc();
  }
  shelf& held = (*this_cache)[index];
  held.count = stores[index].take(std::span(held.blocks).first(batch_size));
  for (std::size_t ahead = 1; ahead <= std::min(prefetch_distance, held.count); ++ahead) {
    platform::prefetch_for_write(held.blocks[held.count - ahead]);
  }
  return held.blocks[--held.count];
}

TINE_COLD void make_room_and_free(void* block, std::size_t index) noexcept {
  if (sanitizer::forbids_pooling()) {
    ::operator delete (block, std::align_val_t{block_alignment});
    return;
  }
  if (!ensure_cache()) {
    stores[index].give_back({&block, 1});
    return;
  }
  shelf& held = (*this_cache)[index];
  if (held.count == held.blocks.size()) {
    stores[index].give_back(std::span(held.blocks).first(batch_size));
    std::copy(held.blocks.begin() + batch_size, held.blocks.end(), held.blocks.begin());
    held.count -= batch_size;
  }
  held.blocks[held.count++] = block;
}

bool is_pooled(block_kind kind) noexcept { return kind < block_kind::unpooled; }

}  // namespace

void* allocate_block(block_kind kind, std::size_t size) {
  if (TINE_UNLIKELY(!is_pooled(kind))) {
    return ::operator new(size, alignment_of(kind));
  }
  const auto index = static_cast<std::size_t>(kind);
  thread_cache* cache = this_cache;
  if (TINE_UNLIKELY(cache == nullptr || (*cache)[index].count == 0)) {
    return refill_and_allocate(index, size);
  }
  shelf& held = (*cache)[index];
  const std::size_t last = --held.count;
  // Its previous user was probably another core, and queueing a task waits for the line.
  platform::prefetch_for_write(held.blocks[last - std::min(last, prefetch_distance)]);
  return held.blocks[last];
}

void free_block(void* block, block_kind kind) noexcept {
  if (TINE_UNLIKELY(!is_pooled(kind))) {
    ::operator delete(block, alignment_of(kind));
    return;
  }
  const auto index = static_cast<std::size_t>(kind);
  thread_cache* cache = this_cache;
  if (TINE_UNLIKELY(cache == nullptr || (*cache)[index].count == 2 * batch_size)) {
    make_room_and_free(block, index);
    return;
  }
  shelf& held = (*cache)[index];
  held.blocks[held.count++] = block;
}

void lock_block_pool() noexcept {
  for (slab_store& store : stores) {
    store.mutex().lock();
  }
}

void unlock_block_pool() noexcept {
  for (slab_store& store : stores) {
    store.mutex().unlock();
  }
}

}  // namespace tine::detail
