#pragma once

// The build includes this ahead of each of the library's sources. libstdc++ calls these macros
// around a shared_ptr's count, which so shows to the program's ThreadSanitizer.

// NOLINTBEGIN(readability-identifier-naming): libstdc++'s names
#define _GLIBCXX_SYNCHRONIZATION_HAPPENS_BEFORE(count) ::tine::detail::sanitizer::release(count)
#define _GLIBCXX_SYNCHRONIZATION_HAPPENS_AFTER(count) ::tine::detail::sanitizer::acquire(count)
// NOLINTEND(readability-identifier-naming)

// With the old string ABI, the standard headers that sanitizer.hpp includes use the macros too.
namespace tine::detail::sanitizer {
inline void release(const void* subject) noexcept;
inline void acquire(const void* subject) noexcept;
}  // namespace tine::detail::sanitizer

#include <tine/detail/sanitizer.hpp>
