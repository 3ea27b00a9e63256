// The code under test allocates from the arena, and all other code from malloc. Either may free
// the other's blocks, as when Abseil grows a string.

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <new>

#include "checker/execution.hpp"

namespace {

using tine::model::execution;

void* allocate_for(const void* caller, std::size_t size, std::size_t alignment) {
  if (execution* run = execution::active(); run != nullptr && run->image.holds(caller)) {
    return run->allocate(size, alignment, false);
  }
  void* block = std::aligned_alloc(alignment, (size / alignment + 1) * alignment);
  return block != nullptr ? block : throw std::bad_alloc();
}

// Not inlined, or GCC would take free() for a mismatch with operator new.
__attribute__((noinline)) void free_for(const void* caller, void* block) noexcept {
  if (execution* run = execution::active(); run != nullptr && run->memory.is_on_heap(block)) {
    run->release(block, caller);
  } else {
    std::free(block);
  }
}

}  // namespace

// None is inlined, so that each learns its true caller.

__attribute__((noinline)) void* operator new(std::size_t size) {
  return allocate_for(__builtin_return_address(0), size, alignof(std::max_align_t));
}

__attribute__((noinline)) void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate_for(__builtin_return_address(0), size, static_cast<std::size_t>(alignment));
}

void operator delete(void* block) noexcept { free_for(__builtin_return_address(0), block); }

void operator delete(void* block, std::size_t /*size*/) noexcept {
  free_for(__builtin_return_address(0), block);
}

void operator delete(void* block, std::align_val_t /*alignment*/) noexcept {
  free_for(__builtin_return_address(0), block);
}

void operator delete(void* block, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  free_for(__builtin_return_address(0), block);
}
