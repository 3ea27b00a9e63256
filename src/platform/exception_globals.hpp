#pragma once

#include <cxxabi.h>

#ifdef _LIBCPPABI_VERSION
// libc++abi exports this function, and does not declare it.
// NOLINTBEGIN(readability-identifier-naming): the ABI's names
namespace __cxxabiv1 {
struct __cxa_eh_globals;
extern "C" __attribute__((visibility("default"))) __cxa_eh_globals* __cxa_get_globals();
}  // namespace __cxxabiv1
// NOLINTEND(readability-identifier-naming)
#endif

namespace tine::detail::platform {

/// What the Itanium C++ ABI keeps for each thread.
struct exception_globals {
  void* caught = nullptr;
  unsigned uncaught = 0;
};

inline exception_globals& this_threads_exceptions() noexcept {
  return *reinterpret_cast<exception_globals*>(abi::__cxa_get_globals());
}

}  // namespace tine::detail::platform
