#include "sync/slab_store.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <mutex>
#include <new>
#include <utility>

#include <tine/detail/block_pool.hpp>

#include "platform/memory.hpp"

namespace tine::detail {
namespace {

constexpr std::size_t slab_size = std::size_t{256} << 10;
constexpr std::size_t bits_per_word = 64;
// So that a queue which keeps filling and emptying does not map and unmap each time. A guess.
constexpr int empty_slabs_kept = 2;

/// In bytes. It wraps round to a large number if `to` comes first.
std::size_t bytes_between(const void* from, const void* to) noexcept {
  return reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from);
}

}  // namespace

/// The header at the start of a slab. A slab is aligned to its size, so a block leads to it.
struct alignas(cache_line) slab_store::slab {
  explicit slab(std::size_t block_size) noexcept
      : capacity((slab_size - sizeof(slab)) / block_size), free_count(capacity) {
    std::fill_n(free_bits.begin(), capacity / bits_per_word, ~std::uint64_t{0});
    free_bits[capacity / bits_per_word] = (std::uint64_t{1} << capacity % bits_per_word) - 1;
  }

  static slab& holding(void* block) noexcept {
    const std::size_t offset = reinterpret_cast<std::uintptr_t>(block) % slab_size;
    return *reinterpret_cast<slab*>(static_cast<std::byte*>(block) - offset);
  }

  std::byte* blocks() noexcept { return reinterpret_cast<std::byte*>(this + 1); }
  std::byte* end() noexcept { return reinterpret_cast<std::byte*>(this) + slab_size; }
  [[nodiscard]] bool is_empty() const noexcept { return free_count == capacity; }

  slab* previous = nullptr;
  slab* next = nullptr;
  std::size_t capacity;
  std::size_t free_count;
  std::size_t first_free_word = 0;  // No word before it has a bit set.
  std::array<std::uint64_t, slab_size / block_sizes.front() / bits_per_word> free_bits{};
};

std::size_t slab_store::take(std::span<void*> blocks) {
  std::unique_lock lock(mutex_);
  if (first_ == nullptr) {
    const bool is_growing = std::exchange(has_had_slab_, true);
    lock.unlock();
    void* memory = platform::map_aligned(slab_size);
    if (is_growing) {  // A backlog will use it all, and faults cost less when taken together.
      platform::populate(memory, slab_size);
    }
    auto* fresh = ::new (memory) slab(block_size_);
    lock.lock();
    link(*fresh);
    ++empty_slabs_;
  }
  slab& from = *first_;
  empty_slabs_ -= from.is_empty() ? 1 : 0;
  const std::size_t count = std::min(blocks.size(), from.free_count);
  const std::size_t size = block_size_;  // Locals, since the compiler must allow for aliasing.
  for (std::size_t left = count, word = from.first_free_word; left > 0; ++word) {
    std::uint64_t bits = from.free_bits[word];
    std::byte* const first = from.blocks() + word * bits_per_word * size;
    for (; bits != 0 && left > 0; bits &= bits - 1) {
      blocks[--left] = first + static_cast<std::size_t>(std::countr_zero(bits)) * size;
    }
    from.free_bits[word] = bits;
    from.first_free_word = word;
  }
  from.free_count -= count;
  if (from.free_count == 0) {
    unlink(from);
  }
  return count;
}

void slab_store::give_back(std::span<void* const> blocks) noexcept {
  // Dividing is slow. This is exact for the multiples of the block size within a slab.
  const std::uint64_t reciprocal = (std::uint64_t{1} << 32) / block_size_ + 1;
  const std::size_t word_span = bits_per_word * block_size_;
  slab* surplus = nullptr;
  {
    const std::lock_guard lock(mutex_);
    for (auto next = blocks.begin(); next != blocks.end();) {
      slab& home = slab::holding(*next);
      const std::size_t word =
          (bytes_between(home.blocks(), *next) * reciprocal >> 32) / bits_per_word;
      // Blocks mostly come back in runs, so one word's worth is marked at a time.
      const std::byte* first = home.blocks() + word * word_span;
      const std::size_t span = std::min(word_span, bytes_between(first, home.end()));
      const bool was_full = home.free_count == 0;
      const auto run = next;
      std::uint64_t bits = 0;
      for (; next != blocks.end() && bytes_between(first, *next) < span; ++next) {
        bits |= std::uint64_t{1} << (bytes_between(first, *next) * reciprocal >> 32);
      }
      home.free_bits[word] |= bits;
      home.first_free_word = std::min(home.first_free_word, word);
      home.free_count += static_cast<std::size_t>(next - run);
      if (was_full) {
        link(home);
      } else if (home.is_empty() && empty_slabs_ < empty_slabs_kept) {
        ++empty_slabs_;
      } else if (home.is_empty()) {
        unlink(home);
        home.next = std::exchange(surplus, &home);
      }
    }
  }
  while (surplus != nullptr) {
    slab* next = surplus->next;
    platform::unmap(std::exchange(surplus, next), slab_size);
  }
}

void slab_store::link(slab& open) noexcept {
  open.previous = last_;
  open.next = nullptr;
  (last_ != nullptr ? last_->next : first_) = &open;
  last_ = &open;
}

void slab_store::unlink(slab& open) noexcept {
  (open.previous != nullptr ? open.previous->next : first_) = open.next;
  (open.next != nullptr ? open.next->previous : last_) = open.previous;
}

}  // namespace tine::detail
