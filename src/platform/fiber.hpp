#pragma once

#include <cstddef>
#include <span>

#include <absl/functional/any_invocable.h>

#include "platform/exception_globals.hpp"
#include "platform/saved_registers.hpp"

namespace tine::detail::platform {

/// A stack on which one thread runs code that can pause. It has its own exceptions in flight, and
/// tells a sanitizer of each switch.
class fiber {
 public:
  /// `body` runs from the first resume(), and must have returned before the fiber is destroyed.
  /// Throws std::bad_alloc.
  explicit fiber(absl::AnyInvocable<void() noexcept> body);
  ~fiber();
  fiber(const fiber&) = delete;
  fiber& operator=(const fiber&) = delete;

  /// Returns when the body has paused or returned. One fiber may resume another.
  void resume() noexcept;

  /// Only for the body.
  void pause() noexcept;

 private:
  /// One side of a switch.
  struct side {
    saved_registers registers{};
    const void* stack = nullptr;
    std::size_t stack_size = 0;
    void* address_sanitizers_stack = nullptr;
    void* thread_sanitizers_fiber = nullptr;
  };

  static void begin() noexcept;
  static void switch_to(side& next, side& leaving, bool is_for_good) noexcept;
  void swap_thread_locals() noexcept;

  absl::AnyInvocable<void() noexcept> body_;
  void* const mapping_;
  side own_;
  side resumer_;
  exception_globals exceptions_;
  std::span<const std::byte> borrowed_stack_;
};

}  // namespace tine::detail::platform
