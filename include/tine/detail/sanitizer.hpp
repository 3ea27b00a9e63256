#pragma once

// A program that is built with a sanitizer mostly links a tine that is not. Its ThreadSanitizer
// then sees the program's accesses, and the library's calls of malloc, free and memcpy, but none of
// the library's atomics. So the library finds the sanitizer at run time, and tells it of each
// hand-over that the program may rely on. In any other code these functions do nothing.

#include <atomic>
#include <cstdint>

#include <tine/detail/compiler.hpp>

namespace tine::detail::sanitizer {

#ifdef TINE_BUILDING_LIBRARY

// Each is null unless a sanitizer's run-time library defines it. Cold, so that a function saves no
// registers for a call that it almost never makes.
#define TINE_SANITIZER_ENTRY extern "C" __attribute__((weak, cold, visibility("default")))
// Given a pointer to const, GCC assumes a read, and may warn that the memory is uninitialised.
TINE_SANITIZER_ENTRY void tine_tsan_acquire(void* address) noexcept __asm__("__tsan_acquire");
TINE_SANITIZER_ENTRY void tine_tsan_release(void* address) noexcept __asm__("__tsan_release");
TINE_SANITIZER_ENTRY int tine_tsan_swap8(void* address, void* expected, std::uint8_t wanted,
                                         int order, int on_failure) noexcept
    __asm__("__tsan_atomic8_compare_exchange_strong");
TINE_SANITIZER_ENTRY int tine_tsan_swap32(void* address, void* expected, std::uint32_t wanted,
                                          int order, int on_failure) noexcept
    __asm__("__tsan_atomic32_compare_exchange_strong");
TINE_SANITIZER_ENTRY int tine_tsan_swap64(void* address, void* expected, std::uint64_t wanted,
                                          int order, int on_failure) noexcept
    __asm__("__tsan_atomic64_compare_exchange_strong");
TINE_SANITIZER_ENTRY void tine_tsan_ignore_writes(const char* file, int line) noexcept
    __asm__("AnnotateIgnoreWritesBegin");
TINE_SANITIZER_ENTRY void tine_tsan_heed_writes(const char* file, int line) noexcept
    __asm__("AnnotateIgnoreWritesEnd");
TINE_SANITIZER_ENTRY void tine_lsan_check() noexcept __asm__("__lsan_do_leak_check");
#undef TINE_SANITIZER_ENTRY

/// Calls `drop`, which lets go of something whose references the standard library counts in code
/// that ThreadSanitizer cannot see. It would take the freeing for a race.
template <class Drop>
void drop_unchecked(Drop drop) noexcept {
  const bool is_watched = &tine_tsan_ignore_writes != nullptr;
  is_watched ? tine_tsan_ignore_writes(__FILE__, __LINE__) : void();
  drop();
  is_watched ? tine_tsan_heed_writes(__FILE__, __LINE__) : void();
}

#endif

// An instrumented library adds nothing, so that its own orderings are what is checked.
#if defined(TINE_BUILDING_LIBRARY) && !defined(TINE_HAS_THREAD_SANITIZER)

TINE_ALWAYS_INLINE bool is_blind_to_atomics() noexcept {
  return TINE_UNLIKELY(&tine_tsan_acquire != nullptr);
}

/// Call before the store that hands over what this thread has done.
TINE_ALWAYS_INLINE void release(const void* subject) noexcept {
  if (is_blind_to_atomics()) {
    tine_tsan_release(const_cast<void*>(subject));
  }
}

/// Call after the load that receives it. It also pairs with the program's own atomic at `subject`.
/// No other thread may free `subject` meanwhile, which would crash the sanitizer.
TINE_ALWAYS_INLINE void acquire(const void* subject) noexcept {
  if (is_blind_to_atomics()) {
    tine_tsan_acquire(const_cast<void*>(subject));
  }
}

/// Has the sanitizer itself change `subject`, and release and acquire in the same step. Only for
/// when is_blind_to_atomics(). Like the library's other accesses, this one goes unchecked.
template <class T>
TINE_COLD bool compare_exchange(std::atomic<T>& subject, T& expected, T wanted,
                                std::memory_order on_failure) noexcept {
  // Clang 14's sanitizer records the release after the change, and an acquire() in between waits
  // for that only if the address has had a release before.
  release(&subject);
  const auto swap_by = [&](auto entry, auto bits) {
    tine_tsan_ignore_writes(__FILE__, __LINE__);
    const int is_done = entry(&subject, &expected, __builtin_bit_cast(decltype(bits), wanted),
                              __ATOMIC_SEQ_CST, static_cast<int>(on_failure));
    tine_tsan_heed_writes(__FILE__, __LINE__);
    return is_done != 0;
  };
  if constexpr (sizeof(subject) == 1) {
    return swap_by(tine_tsan_swap8, std::uint8_t{});
  } else if constexpr (sizeof(subject) == 4) {
    return swap_by(tine_tsan_swap32, std::uint32_t{});
  } else {
    return swap_by(tine_tsan_swap64, std::uint64_t{});
  }
}

/// In the same way, replaces the value by `combine(value, operand)`. Returns the old value.
template <class T, class Combine>
TINE_COLD T update(std::atomic<T>& subject, Combine combine, T operand) noexcept {
  T seen = subject.load(std::memory_order_relaxed);  // Only a guess.
  while (!sanitizer::compare_exchange(subject, seen, static_cast<T>(combine(seen, operand)),
                                      std::memory_order_relaxed)) {
  }
  return seen;
}

#else

constexpr bool is_blind_to_atomics() noexcept { return false; }
TINE_ALWAYS_INLINE void release(const void* /*subject*/) noexcept {}
TINE_ALWAYS_INLINE void acquire(const void* /*subject*/) noexcept {}

// Never called. Inlined, so that a static link cannot take them for the library's own.
template <class T>
TINE_ALWAYS_INLINE bool compare_exchange(std::atomic<T>& /*subject*/, T& /*expected*/, T /*wanted*/,
                                         std::memory_order /*on_failure*/) noexcept {
  __builtin_unreachable();
}
template <class T, class Combine>
TINE_ALWAYS_INLINE T update(std::atomic<T>& /*subject*/, Combine /*combine*/,
                            T /*operand*/) noexcept {
  __builtin_unreachable();
}

#endif

#ifdef TINE_BUILDING_LIBRARY

/// Whether freed memory must go back to the allocator. A leak checker does not look into tine's own
/// slabs, and ThreadSanitizer would take the next user of a block for a race with the last.
inline bool forbids_pooling() noexcept {
  return &tine_lsan_check != nullptr || is_blind_to_atomics();
}

#endif

}  // namespace tine::detail::sanitizer
