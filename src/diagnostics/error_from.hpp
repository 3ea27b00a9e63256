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

}  // namespace tine::detail
