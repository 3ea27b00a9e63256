#pragma once

#include <cstddef>

namespace tine::detail::platform {

/// Maps `size` bytes, which read as zero. Throws std::bad_alloc.
void* map_zeroed(std::size_t size);

/// Maps `size` bytes at an address that is a multiple of `size`, a power of two and at least a
/// page. Throws std::bad_alloc.
void* map_aligned(std::size_t size);

/// Asks for a mapping's pages now. Linux before 5.14 refuses, and they come when first touched.
void populate(void* start, std::size_t size) noexcept;

/// Returns such a mapping to the system.
void unmap(void* start, std::size_t size) noexcept;

}  // namespace tine::detail::platform
