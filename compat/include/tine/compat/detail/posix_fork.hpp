// In a class template, an unqualified name is not looked up in a base that depends on a parameter.
// So a ported `fork();` there calls POSIX fork. A real call always uses the result, and this one
// never does, which lets the compiler tell them apart. compat/src/posix_fork.cpp has the check at
// run time.

#pragma once

#include <atomic>  // As C++20 it includes <unistd.h>. Without that header the mistake does not compile.

#if defined(_UNISTD_H) && __has_cpp_attribute(nodiscard) >= 201907L
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wredundant-decls"
#ifdef __clang__
#pragma clang diagnostic ignored "-Wc++20-extensions"
#endif
extern "C" {
[[nodiscard(
    "this is POSIX fork. To fork a task in a class template, write this->fork()")]] decltype(::fork)
    fork;
}
#pragma GCC diagnostic pop
#endif
