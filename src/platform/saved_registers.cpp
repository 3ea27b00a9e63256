#include "platform/saved_registers.hpp"

#include <utility>

namespace tine::detail::platform {

#ifdef __GLIBC__

void prepare_registers(saved_registers& saved, std::span<std::byte> stack,
                       stack_entry entry) noexcept {
  getcontext(&saved);
  saved.uc_stack = {.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  saved.uc_link = nullptr;
  makecontext(&saved, entry, 0);
}

#else

void prepare_registers(saved_registers& saved, std::span<std::byte> stack,
                       stack_entry entry) noexcept {
  std::fegetenv(&saved.floating_point);
  saved.entry = entry;
  saved.stack_top = stack.data() + stack.size();
}

void restore_registers(saved_registers& saved) noexcept {
  std::fesetenv(&saved.floating_point);
  const stack_entry entry = std::exchange(saved.entry, nullptr);
  if (entry == nullptr) {
    std::longjmp(saved.place, 1);
  }
  // A return address of zero is where a debugger or an unwinder stops.
#if defined(__x86_64__)
  __asm__ volatile("movq %0, %%rsp; pushq $0; jmpq *%1" ::"r"(saved.stack_top), "r"(entry)
                   : "memory");
#elif defined(__aarch64__)
  __asm__ volatile("mov x16, %1; mov sp, %0; mov x30, xzr; br x16" ::"r"(saved.stack_top),
                   "r"(entry)
                   : "x16", "x30", "memory");
#else
#error "without glibc, tine can be built only for x86-64 and AArch64"
#endif
  __builtin_unreachable();
}

#endif

}  // namespace tine::detail::platform
