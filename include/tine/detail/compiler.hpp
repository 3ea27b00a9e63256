#pragma once

#include <cstddef>

#include <features.h>  // Tells which C library this is.

#include <tine/detail/requirements.hpp>

/// Marks a name that the shared library exports. Everything else is hidden.
#define TINE_API __attribute__((visibility("default")))

/// Lets a shared library read a thread-local without a call. glibc keeps room for such variables in
/// libraries that dlopen loads later. musl keeps none, and would refuse the library.
#ifdef __GLIBC__
#define TINE_FAST_TLS __attribute__((tls_model("initial-exec")))
#else
#define TINE_FAST_TLS
#endif

/// Keeps a slow path out of the code and the registers of the fast one.
#define TINE_COLD __attribute__((cold, noinline))

#define TINE_ALWAYS_INLINE __attribute__((always_inline)) inline

#define TINE_LIKELY(condition) (__builtin_expect(static_cast<long>(condition), 1) != 0)
#define TINE_UNLIKELY(condition) (__builtin_expect(static_cast<long>(condition), 0) != 0)

/// Around a coroutine that keeps a user's lambda, whose type GCC warns of in the coroutine's frame.
#ifdef __clang__
#define TINE_BEGIN_GENERIC_COROUTINE
#define TINE_END_GENERIC_COROUTINE
#else
#define TINE_BEGIN_GENERIC_COROUTINE \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wsubobject-linkage\"")
#define TINE_END_GENERIC_COROUTINE _Pragma("GCC diagnostic pop")
#endif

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
