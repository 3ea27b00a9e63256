#pragma once

// Memory for a coroutine's frame. The compiler lays a frame out for the alignment that its locals
// need, but asks operator new only for its size. So the alignment is worked out from that.

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <new>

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

/// A base for a promise type. It aligns within a larger block, since glibc's aligned allocation
/// passes its per-thread cache by.
struct aligned_frame {
  static void* operator new(std::size_t size) {  // NOLINT(misc-new-delete-overloads): it is sized
    const std::size_t alignment = frame_alignment(size);
    if (alignment <= __STDCPP_DEFAULT_NEW_ALIGNMENT__) {
      return ::operator new(size);
    }
    void* const block = ::operator new(size + alignment);
    void* frame = static_cast<std::byte*>(block) + sizeof(block);
    std::size_t room = size + alignment - sizeof(block);
    std::align(alignment, size, frame, room);
    std::memcpy(static_cast<std::byte*>(frame) - sizeof(block), &block, sizeof(block));
    return frame;
  }

  static void operator delete(void* frame, std::size_t size) noexcept {
    void* block = frame;
    if (frame_alignment(size) > __STDCPP_DEFAULT_NEW_ALIGNMENT__) {
      std::memcpy(&block, static_cast<std::byte*>(frame) - sizeof(block), sizeof(block));
    }
    ::operator delete(block);
  }
};

}  // namespace tine::detail
