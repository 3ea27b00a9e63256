#pragma once

#include <array>
#include <cstdio>

#include <dlfcn.h>

namespace tine::test {

/// The C library's function that a stand-in replaces. It does not use operator new, which may fail.
///
/// A sanitizer must see the call too. Clang links its runtime into the program, where RTLD_NEXT
/// would pass over it.
template <class Function>
Function* original(const char* name) {
  std::array<char, 64> intercepted{};
  std::snprintf(intercepted.data(), intercepted.size(), "__interceptor_%s", name);
  void* const interceptor = dlsym(RTLD_DEFAULT, intercepted.data());
  return reinterpret_cast<Function*>(interceptor != nullptr ? interceptor : dlsym(RTLD_NEXT, name));
}

}  // namespace tine::test
