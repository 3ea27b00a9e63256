// Which sanitizer this program was built with. Each limits what a process can do with threads.

#pragma once

// Each is defined by one sanitizer's runtime, under GCC and Clang alike, and is null without it.
extern "C" [[gnu::weak]] void thread_sanitizer_entry() __asm__("__tsan_init");
extern "C" [[gnu::weak]] void address_sanitizer_entry() __asm__("__asan_init");

namespace tine::test {

inline bool has_thread_sanitizer() { return &thread_sanitizer_entry != nullptr; }
inline bool has_address_sanitizer() { return &address_sanitizer_entry != nullptr; }

}  // namespace tine::test
