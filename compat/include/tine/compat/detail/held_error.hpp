#pragma once

#include <utility>

#include <tine/compat/exceptions.hpp>
#include <tine/detail/compiler.hpp>

namespace tine::compat::detail {

/// Drops a reference to an exception that other threads may have read.
TINE_API TINE_COLD void drop_shared_error(Throwable& error) noexcept;

/// Holds a task's exception.
struct held_error {
  held_error() = default;
  explicit held_error(Throwable error) noexcept : value(std::move(error)) {}
  held_error(const held_error&) = delete;
  held_error& operator=(const held_error&) = delete;

  TINE_ALWAYS_INLINE ~held_error() {
    if (TINE_UNLIKELY(value != nullptr)) {
      drop_shared_error(value);
    }
  }

  Throwable value;
};

}  // namespace tine::compat::detail
