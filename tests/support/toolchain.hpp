// What differs between the C and C++ libraries that the tests are built with.

#pragma once

#include <version>

#include <features.h>

namespace tine::test {

#ifdef __GLIBC__
inline constexpr bool has_glibc = true;
#else
inline constexpr bool has_glibc = false;
#endif

/// Only there does a wait on a std::future tell tine, and only there does std::async join.
#ifdef __GLIBCXX__
inline constexpr bool has_libstdcxx = true;
#else
inline constexpr bool has_libstdcxx = false;
#endif

/// musl does not unwind a thread that calls pthread_exit, and libc++ cannot rethrow that unwinding.
inline constexpr bool can_tasks_end_threads = has_glibc && has_libstdcxx;

}  // namespace tine::test
