#include "platform/memory.hpp"

#include <memory>
#include <new>

#include <sys/mman.h>

namespace tine::detail::platform {

void* map_zeroed(std::size_t size) {
  void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) {  // NOLINT(performance-no-int-to-ptr): the system's own macro
    throw std::bad_alloc();
  }
  return mapped;
}

void* map_aligned(std::size_t size) {
  void* const mapped = map_zeroed(2 * size);
  void* aligned = mapped;
  std::size_t from_aligned = 2 * size;
  std::align(size, size, aligned, from_aligned);
  if (aligned != mapped) {
    munmap(mapped, 2 * size - from_aligned);
  }
  munmap(static_cast<std::byte*>(aligned) + size, from_aligned - size);
  return aligned;
}

void populate(void* start, std::size_t size) noexcept {
  constexpr int populate_write = 23;  // MADV_POPULATE_WRITE, which glibc names only from 2.35 on.
  madvise(start, size, populate_write);
}

void unmap(void* start, std::size_t size) noexcept { munmap(start, size); }

}  // namespace tine::detail::platform
