#include "platform/fiber.hpp"

#include <new>
#include <utility>

#include <sys/mman.h>

#include "platform/memory.hpp"
#include "platform/thread.hpp"

namespace tine::detail::platform {

// Each is null unless a sanitizer's run-time library defines it.
#define TINE_SANITIZER_ENTRY extern "C" __attribute__((weak, visibility("default")))
TINE_SANITIZER_ENTRY void tine_asan_leave_stack(void** fake_stack, const void* next,
                                                std::size_t size) noexcept
    __asm__("__sanitizer_start_switch_fiber");
TINE_SANITIZER_ENTRY void tine_asan_enter_stack(void* fake_stack, const void** left,
                                                std::size_t* size) noexcept
    __asm__("__sanitizer_finish_switch_fiber");
TINE_SANITIZER_ENTRY void tine_asan_unpoison(const void* start, std::size_t size) noexcept
    __asm__("__asan_unpoison_memory_region");
TINE_SANITIZER_ENTRY void* tine_tsan_this_fiber() noexcept __asm__("__tsan_get_current_fiber");
TINE_SANITIZER_ENTRY void* tine_tsan_make_fiber(unsigned flags) noexcept
    __asm__("__tsan_create_fiber");
TINE_SANITIZER_ENTRY void tine_tsan_destroy_fiber(void* fiber) noexcept
    __asm__("__tsan_destroy_fiber");
TINE_SANITIZER_ENTRY void tine_tsan_switch_fiber(void* fiber, unsigned flags) noexcept
    __asm__("__tsan_switch_to_fiber");
#undef TINE_SANITIZER_ENTRY

namespace {

constexpr std::size_t fiber_stack_size = std::size_t{8} << 20;   // As a thread's usually is.
constexpr std::size_t fiber_guard_size = std::size_t{64} << 10;  // At least a page, on any system.
constexpr std::size_t fiber_mapping_size = fiber_guard_size + fiber_stack_size;

/// What a fiber's body has on its stack when it leaves for good, at most. A guess.
constexpr std::size_t last_frames_size = std::size_t{16} << 10;

constinit thread_local fiber* resumed_fiber = nullptr;

void* map_fiber_stack() {
  void* const mapped = map_zeroed(fiber_mapping_size);
  if (mprotect(mapped, fiber_guard_size, PROT_NONE) != 0) {
    unmap(mapped, fiber_mapping_size);
    throw std::bad_alloc();
  }
  return mapped;
}

}  // namespace

fiber::fiber(absl::AnyInvocable<void() noexcept> body)
    : body_(std::move(body)), mapping_(map_fiber_stack()) {
  std::byte* const bottom = static_cast<std::byte*>(mapping_) + fiber_guard_size;
  borrowed_stack_ = {bottom, fiber_stack_size};
  own_.stack = bottom;
  own_.stack_size = fiber_stack_size;
  prepare_registers(own_.registers, {bottom, fiber_stack_size}, begin);
  if (&tine_tsan_make_fiber != nullptr) {
    own_.thread_sanitizers_fiber = tine_tsan_make_fiber(0);
  }
}

fiber::~fiber() {
  if (&tine_tsan_destroy_fiber != nullptr) {
    tine_tsan_destroy_fiber(own_.thread_sanitizers_fiber);
  }
  if (&tine_asan_unpoison != nullptr) {
    tine_asan_unpoison(borrowed_stack_.last(last_frames_size).data(), last_frames_size);
  }
  unmap(mapping_, fiber_mapping_size);
}

void fiber::resume() noexcept {
  if (&tine_tsan_this_fiber != nullptr) {
    resumer_.thread_sanitizers_fiber = tine_tsan_this_fiber();
  }
  resumed_fiber = this;
  swap_thread_locals();
  switch_to(own_, resumer_, false);
  swap_thread_locals();
}

void fiber::pause() noexcept { switch_to(resumer_, own_, false); }

void fiber::begin() noexcept {
  fiber& self = *resumed_fiber;
  if (&tine_asan_enter_stack != nullptr) {
    tine_asan_enter_stack(nullptr, &self.resumer_.stack, &self.resumer_.stack_size);
  }
  self.body_();
  switch_to(self.resumer_, self.own_, true);
}

/// Not by swapcontext(), at which AddressSanitizer prints a warning.
__attribute__((noinline)) void fiber::switch_to(side& next, side& leaving,
                                                bool is_for_good) noexcept {
  volatile bool has_left = false;
  TINE_SAVE_REGISTERS(leaving.registers);
  if (!has_left) {
    has_left = true;
    saved_registers& registers = next.registers;
    if (&tine_asan_leave_stack != nullptr) {
      tine_asan_leave_stack(is_for_good ? nullptr : &leaving.address_sanitizers_stack, next.stack,
                            next.stack_size);
    }
    if (&tine_tsan_switch_fiber != nullptr) {
      tine_tsan_switch_fiber(next.thread_sanitizers_fiber, 0);
    }
    TINE_RESTORE_REGISTERS(registers);
  }
  if (&tine_asan_enter_stack != nullptr) {
    tine_asan_enter_stack(leaving.address_sanitizers_stack, &next.stack, &next.stack_size);
  }
}

void fiber::swap_thread_locals() noexcept {
  std::swap(exceptions_, this_threads_exceptions());
  std::swap(borrowed_stack_, borrowed_stack);
}

}  // namespace tine::detail::platform
