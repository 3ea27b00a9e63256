#pragma once

// Memory for a coroutine's frame. The compiler lays a frame out for the alignment that its locals
// need, but asks operator new only for its size. So the alignment is worked out from that.

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <new>

#include <tine/detail/block_pool.hpp>
#include <tine/detail/compiler.hpp>

namespace tine::detail {

inline constexpr std::size_t largest_frame_alignment = 4096;

/// The most that a frame of this size can need.
constexpr std::size_t frame_alignment(std::size_t size) noexcept {
#ifdef __clang__
  // A frame starts with two pointers, so it is at least twice as large as a local is aligned.
  std::size_t alignment = 1;
  while (4 * alignment <= size) {
    alignment *= 2;
  }
#else
  // GCC pads a frame, as it does a struct, to a multiple of its alignment.
  const std::size_t alignment = size & -size;
#endif
  return std::min(alignment, largest_frame_alignment);
}

/// A base for a promise type. Small frames come from the block pool. It aligns within a larger
/// block, since glibc's aligned allocation passes its per-thread cache by.
struct aligned_frame {
  // NOLINTNEXTLINE(misc-new-delete-overloads): it is sized
  TINE_ALWAYS_INLINE static void* operator new(std::size_t size) {
    const std::size_t padded = size + padding_for(size);
    const block_kind kind = kind_for(padded);
    void* const block =
        kind < block_kind::unpooled ? allocate_block(kind, padded) : ::operator new(padded);
    if (padded == size) {
      return block;
    }
    void* frame = static_cast<std::byte*>(block) + sizeof(block);
    std::size_t room = padded - sizeof(block);
    std::align(frame_alignment(size), size, frame, room);
    std::memcpy(static_cast<std::byte*>(frame) - sizeof(block), &block, sizeof(block));
    return frame;
  }

  TINE_ALWAYS_INLINE static void operator delete(void* frame, std::size_t size) noexcept {
    void* block = frame;
    if (padding_for(size) != 0) {
      std::memcpy(&block, static_cast<std::byte*>(frame) - sizeof(block), sizeof(block));
    }
    const block_kind kind = kind_for(size + padding_for(size));
    kind < block_kind::unpooled ? free_block(block, kind) : ::operator delete(block);
  }

 private:
  static constexpr std::size_t padding_for(std::size_t size) noexcept {
    constexpr std::size_t given =
        std::min<std::size_t>(block_alignment, __STDCPP_DEFAULT_NEW_ALIGNMENT__);
    return frame_alignment(size) > given ? frame_alignment(size) : 0;
  }

  static constexpr block_kind kind_for(std::size_t padded) noexcept {
    return block_kind_for(padded, block_alignment);
  }
};

}  // namespace tine::detail
