#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include <tine/detail/compiler.hpp>

namespace tine::detail {

inline constexpr std::array<std::size_t, 8> block_sizes{64, 80, 96, 128, 192, 256, 384, 512};
inline constexpr std::size_t block_alignment = 16;

/// Where a block came from: an index into block_sizes, or else unpooled + log2(alignment).
enum class block_kind : std::uint8_t { unpooled = block_sizes.size() };

constexpr block_kind block_kind_for(std::size_t size, std::size_t alignment) {
  for (std::size_t index = 0; index < block_sizes.size(); ++index) {
    if (size <= block_sizes[index] && alignment <= block_alignment) {
      return static_cast<block_kind>(index);
    }
  }
  return static_cast<block_kind>(block_sizes.size() +
                                 static_cast<unsigned>(__builtin_ctzll(alignment)));
}

template <class T>
inline constexpr block_kind block_kind_of = block_kind_for(sizeof(T), alignof(T));

/// Large and over-aligned blocks come from operator new.
TINE_API void* allocate_block(block_kind kind, std::size_t size);

/// Any thread may free a block, whichever allocated it.
TINE_API void free_block(void* block, block_kind kind) noexcept;

/// The block pool as a standard allocator. An array comes from operator new.
template <class T>
struct block_allocator {
  using value_type = T;

  block_allocator() = default;
  template <class U>
  // NOLINTNEXTLINE(google-explicit-constructor): containers convert their allocator
  block_allocator(const block_allocator<U>& /*other*/) noexcept {}

  T* allocate(std::size_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a hash table's buckets are pointers
    return count == 1 ? static_cast<T*>(allocate_block(block_kind_of<T>, sizeof(T)))
                      : std::allocator<T>().allocate(count);
  }
  void deallocate(T* block, std::size_t count) noexcept {
    count == 1 ? free_block(block, block_kind_of<T>) : std::allocator<T>().deallocate(block, count);
  }

  friend bool operator==(block_allocator /*left*/, block_allocator /*right*/) { return true; }
  friend bool operator!=(block_allocator /*left*/, block_allocator /*right*/) { return false; }
};

/// Makes `new Derived` and `delete` use the block pool.
template <class Derived>
struct pooled {
  static void* operator new(std::size_t size) {
    return allocate_block(block_kind_of<Derived>, size);
  }
  static void operator delete(void* block) noexcept { free_block(block, block_kind_of<Derived>); }
};

}  // namespace tine::detail
