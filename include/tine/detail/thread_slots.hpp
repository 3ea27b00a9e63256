#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include <tine/detail/adaptive_mutex.hpp>
#include <tine/detail/compiler.hpp>

namespace tine::detail {

/// Small, and unlike any other living thread's. Zero until the thread first needs one.
TINE_API extern __thread std::uint32_t this_threads_number TINE_FAST_TLS;

/// A pointer for each thread, by its number.
class TINE_API thread_slots {
 public:
  thread_slots() noexcept = default;
  ~thread_slots() { clear(); }
  thread_slots(const thread_slots&) = delete;
  thread_slots& operator=(const thread_slots&) = delete;

  /// The calling thread's pointer, if that can be had without a call.
  [[nodiscard]] TINE_ALWAYS_INLINE void* find_quickly() const noexcept {
    const std::uint32_t number = this_threads_number;
    const table* newest = newest_.load(std::memory_order_acquire);  // Pairs with find().
    return TINE_LIKELY(newest != nullptr && number < newest->size) ? newest->values[number]
                                                                   : nullptr;
  }

  /// Null if it has none. It gives the thread a number, and makes room for set().
  void* find();
  void set(void* own) noexcept;

  /// No other thread may use the object meanwhile.
  void clear() noexcept;

 private:
  /// A slot is written only by its thread, and copied to a larger table, both under the mutex.
  struct table {
    std::size_t size;
    void** values;
    table* older;  // Kept, since a thread may still be reading it.
  };

  std::atomic<table*> newest_{nullptr};
  adaptive_mutex mutex_;
};

}  // namespace tine::detail
