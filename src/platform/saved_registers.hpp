#pragma once

// Where some code stopped running, or where it is to start. glibc has functions for this. musl
// lacks them, but lets longjmp() go to another stack.

#include <cfenv>
#include <csetjmp>
#include <cstddef>
#include <span>

#include <ucontext.h>

namespace tine::detail::platform {

using stack_entry = void (*)() noexcept;

#ifdef __GLIBC__

using saved_registers = ucontext_t;

/// Returns at once, and again when restored. Macros, since no frame may come between.
#define TINE_SAVE_REGISTERS(saved) getcontext(&(saved))

#define TINE_RESTORE_REGISTERS(saved) setcontext(&(saved))

#else

struct saved_registers {
  std::jmp_buf place;
  std::fenv_t floating_point;
  stack_entry entry;  ///< Null once it has been called.
  std::byte* stack_top;
};

[[noreturn]] void restore_registers(saved_registers& saved) noexcept;

#define TINE_SAVE_REGISTERS(saved)        \
  std::fegetenv(&(saved).floating_point); \
  setjmp((saved).place)

#define TINE_RESTORE_REGISTERS(saved) restore_registers(saved)

#endif

/// Makes the first restoring of `saved` call `entry` on `stack`. `entry` must not return.
void prepare_registers(saved_registers& saved, std::span<std::byte> stack,
                       stack_entry entry) noexcept;

}  // namespace tine::detail::platform
