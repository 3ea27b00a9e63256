#pragma once

// Refuses a build that could not work. Every header of tine's includes this before its own code.

#include <cstddef>  // Tells which standard library this is.

#if __cplusplus < 201703L
#error "tine needs C++17 or later: compile with -std=c++17, or set CMAKE_CXX_STANDARD to 17"
// A missing file is the only error that stops a compiler, which would go on to hundreds of others.
#include <tine/stopped_because_the_standard_is_below_c++17>
#endif

// The build writes this file. A program that does not find it uses an unbuilt checkout's headers.
#if __has_include(<tine/detail/built_for.hpp>)
#include <tine/detail/built_for.hpp>

// A mismatch would link, since a std::string inside a class does not show in any symbol's name.
// clang-format off
#if TINE_BUILT_FOR_STDLIB == 3 && !defined(_LIBCPP_VERSION)
#error "tine was built for the ABI of libc++: compile with -stdlib=libc++, or build tine without that flag"
#elif TINE_BUILT_FOR_STDLIB != 3 && defined(_LIBCPP_VERSION)
#error "tine was not built for the ABI of libc++: build tine with the same flag, -stdlib=libc++"
#elif TINE_BUILT_FOR_STDLIB == 1 && !_GLIBCXX_USE_CXX11_ABI
#error "tine was built for the new string ABI: build tine with the same flag, -D_GLIBCXX_USE_CXX11_ABI=0"
#elif TINE_BUILT_FOR_STDLIB == 2 && _GLIBCXX_USE_CXX11_ABI
#error "tine was built for the old string ABI: compile with -D_GLIBCXX_USE_CXX11_ABI=0, or build tine without that flag"
#endif
// clang-format on
#endif
