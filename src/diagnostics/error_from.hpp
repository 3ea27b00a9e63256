#pragma once

#include <exception>
#include <new>

namespace tine::detail {

/// An exception for a future that must be settled whatever happens. It is std::bad_alloc if there
/// is no memory for what `make` returns.
template <class Make>
std::exception_ptr error_from(Make make) noexcept {
  try {
    return std::make_exception_ptr(make());
  } catch (const std::bad_alloc&) {
    return std::current_exception();
  }
}

/// The exception that `action` throws, or null. Unlike a catch block, it keeps no reference to it,
/// so whichever thread receives the exception is the one that destroys it.
template <class Action>
std::exception_ptr failure_of(Action action) noexcept {
  try {
    action();
  } catch (...) {
    return std::current_exception();
  }
  return nullptr;
}

}  // namespace tine::detail
