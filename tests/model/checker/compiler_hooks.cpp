// With -fsanitize=thread, GCC and Clang turn each atomic operation into a call, which carries its
// memory order, and put a call before each other access. These take the place of the sanitizer's
// own library. There is none for a processor's fence, so code that used one would not link.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>

#include "checker/execution.hpp"

namespace tine::model {
namespace {

void note_plain(const void* address, std::size_t size, bool is_write, const void* caller) {
  if (execution* run = execution::active(); run != nullptr && size > 0) {
    run->check({address, size, is_write, false, caller});
  }
}

/// The compilers number the orders as the standard library does.
std::memory_order as_order(int number) { return static_cast<std::memory_order>(number); }

/// One atomic operation. By the time it is constructed, it is this thread's turn.
template <class T>
class atomic_step {
 public:
  atomic_step(T* address, const void* caller) : address_(address), caller_(caller) {
    run_.allow_switch();
  }

  T load(int order) {
    const auto value =
        static_cast<T>(run_.atomics.load(run_.current(), cell(), as_order(order), run_.choices()));
    check(false);
    run_.trace(value == *address_ ? "loads" : "loads old", address_, value, caller_);
    return value;
  }

  void store(T value, int order) {
    check(true);
    run_.atomics.store(run_.current(), cell(), value, as_order(order));
    *address_ = value;
    run_.trace("stores", address_, value, caller_);
  }

  /// Returns the old value.
  template <class Combine>
  T modify(Combine combine, T operand, int order) {
    const T old = *address_;
    const auto value = static_cast<T>(combine(old, operand));
    // The access comes after the acquire, and before the release.
    run_.atomics.load_newest(run_.current(), cell(), as_order(order));
    check(true);
    run_.atomics.complete_modification(run_.current(), cell(), value, as_order(order));
    *address_ = value;
    run_.trace("modifies", address_, value, caller_);
    return old;
  }

  T exchange(T value, int order) {
    return modify([](T /*old*/, T fresh) { return fresh; }, value, order);
  }

  /// Returns the old value.
  T compare_exchange(T expected, T desired, int order, int failure_order) {
    if (*address_ == expected) {
      return exchange(desired, order);
    }
    run_.atomics.load_newest(run_.current(), cell(), as_order(failure_order));
    check(false);
    run_.trace("fails on", address_, *address_, caller_);
    return *address_;
  }

  int compare_exchange(T* expected, T desired, int order, int failure_order) {
    const T wanted = *expected;
    *expected = compare_exchange(wanted, desired, order, failure_order);
    return *expected == wanted ? 1 : 0;
  }

 private:
  [[nodiscard]] weak_memory::cell cell() const { return {address_, *address_}; }
  void check(bool is_write) { run_.check({address_, sizeof(T), is_write, true, caller_}); }

  execution& run_ = *execution::active();
  T* address_;
  const void* caller_;
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define TINE_CALLER __builtin_return_address(0)

#define TINE_PLAIN_HOOKS(prefix, size)              \
  void __tsan_##prefix##read##size(void* address) { \
    note_plain(address, size, false, TINE_CALLER);  \
  }                                                 \
  void __tsan_##prefix##write##size(void* address) { note_plain(address, size, true, TINE_CALLER); }

#define TINE_MODIFYING_HOOK(bits, T, name, combine)                     \
  T __tsan_atomic##bits##_##name(void* address, T operand, int order) { \
    return TINE_STEP(T).modify(combine(), operand, order);              \
  }

#define TINE_EXCHANGING_HOOK(bits, T, name, Result, Expected)                                     \
  Result __tsan_atomic##bits##_compare_exchange_##name(void* address, Expected expected,          \
                                                       T desired, int order, int failure_order) { \
    return TINE_STEP(T).compare_exchange(expected, desired, order, failure_order);                \
  }

#define TINE_STEP(T) atomic_step<T>(static_cast<T*>(address), TINE_CALLER)

#define TINE_ATOMIC_HOOKS(bits, T)                                                            \
  T __tsan_atomic##bits##_load(void* address, int order) { return TINE_STEP(T).load(order); } \
  void __tsan_atomic##bits##_store(void* address, T value, int order) {                       \
    TINE_STEP(T).store(value, order);                                                         \
  }                                                                                           \
  T __tsan_atomic##bits##_exchange(void* address, T value, int order) {                       \
    return TINE_STEP(T).exchange(value, order);                                               \
  }                                                                                           \
  TINE_MODIFYING_HOOK(bits, T, fetch_add, std::plus)                                          \
  TINE_MODIFYING_HOOK(bits, T, fetch_sub, std::minus)                                         \
  TINE_MODIFYING_HOOK(bits, T, fetch_and, std::bit_and)                                       \
  TINE_MODIFYING_HOOK(bits, T, fetch_or, std::bit_or)                                         \
  TINE_MODIFYING_HOOK(bits, T, fetch_xor, std::bit_xor)                                       \
  TINE_EXCHANGING_HOOK(bits, T, strong, int, T*)                                              \
  TINE_EXCHANGING_HOOK(bits, T, weak, int, T*)                                                \
  TINE_EXCHANGING_HOOK(bits, T, val, T, T)

extern "C" {

void __tsan_init() {}

TINE_ATOMIC_HOOKS(8, std::uint8_t)
TINE_ATOMIC_HOOKS(16, std::uint16_t)
TINE_ATOMIC_HOOKS(32, std::uint32_t)
TINE_ATOMIC_HOOKS(64, std::uint64_t)

TINE_PLAIN_HOOKS(, 1)
TINE_PLAIN_HOOKS(, 2)
TINE_PLAIN_HOOKS(, 4)
TINE_PLAIN_HOOKS(, 8)
TINE_PLAIN_HOOKS(, 16)
TINE_PLAIN_HOOKS(unaligned_, 2)
TINE_PLAIN_HOOKS(unaligned_, 4)
TINE_PLAIN_HOOKS(unaligned_, 8)
TINE_PLAIN_HOOKS(unaligned_, 16)

void __tsan_read_range(void* address, std::size_t size) {
  note_plain(address, size, false, TINE_CALLER);
}

void __tsan_write_range(void* address, std::size_t size) {
  note_plain(address, size, true, TINE_CALLER);
}

/// It binds only the compiler, whose work is done by now.
void __tsan_atomic_signal_fence(int /*order*/) {}

void __tsan_vptr_read(void** address) { note_plain(address, sizeof(void*), false, TINE_CALLER); }

/// A destructor first stores the pointer that is there already, which no reader can notice.
void __tsan_vptr_update(void** address, void* table) {
  note_plain(address, sizeof(void*), *address != table, TINE_CALLER);
}

void* __tsan_memset(void* target, int value, std::size_t size) {
  note_plain(target, size, true, TINE_CALLER);
  return std::memset(target, value, size);
}

void* __tsan_memmove(void* target, const void* source, std::size_t size) {
  note_plain(source, size, false, TINE_CALLER);
  note_plain(target, size, true, TINE_CALLER);
  return std::memmove(target, source, size);
}

void* __tsan_memcpy(void* target, const void* source, std::size_t size)
    __attribute__((alias("__tsan_memmove")));

}  // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

}  // namespace tine::model
