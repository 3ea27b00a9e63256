#pragma once

#include <cstddef>

#include <tine/detail/requirements.hpp>

/// Marks a name that the shared library exports. Everything else is hidden.
#define TINE_API __attribute__((visibility("default")))

/// Keeps a slow path out of the code and the registers of the fast one.
#define TINE_COLD __attribute__((cold, noinline))

#define TINE_ALWAYS_INLINE __attribute__((always_inline)) inline

#define TINE_LIKELY(condition) (__builtin_expect(static_cast<long>(condition), 1) != 0)
#define TINE_UNLIKELY(condition) (__builtin_expect(static_cast<long>(condition), 0) != 0)

#if defined(__SANITIZE_THREAD__)
#define TINE_HAS_THREAD_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define TINE_HAS_THREAD_SANITIZER 1
#endif
#endif

namespace tine::detail {

// Fixed, because the standard's constant changes with compiler flags and this is part of the ABI.
inline constexpr std::size_t cache_line = 64;

}  // namespace tine::detail
