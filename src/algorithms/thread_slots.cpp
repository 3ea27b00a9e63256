#include <algorithm>
#include <bit>
#include <memory>
#include <mutex>
#include <utility>

#include <tine/detail/thread_slots.hpp>

#include "platform/thread.hpp"
#include "sync/thread_numbers.hpp"

namespace tine::detail {
namespace {

constinit platform::thread_exit_hook number_return([](void* /*armed*/) {
  give_thread_number_back(std::exchange(this_threads_number, 0));
});

}  // namespace

void* thread_slots::find() {
  if (this_threads_number == 0) {
    this_threads_number = take_thread_number();
    // If the system has no room for the hook, the number is never used again.
    number_return.arm(&this_threads_number);
  }
  const std::size_t number = this_threads_number;
  const std::lock_guard lock(mutex_);
  table* newest = newest_.load(std::memory_order_relaxed);  // It changes only under the mutex.
  if (newest == nullptr || number >= newest->size) {
    constexpr std::size_t fewest_slots = 16;
    const std::size_t size = std::max(fewest_slots, std::bit_ceil(number + 1));
    auto slots = std::make_unique<void*[]>(size);  // NOLINT(*-avoid-c-arrays): a header reads it
    if (newest != nullptr) {
      std::copy_n(newest->values, newest->size, slots.get());
    }
    newest = new table{size, nullptr, newest};
    newest->values = slots.release();
    newest_.store(newest, std::memory_order_release);  // Pairs with find_quickly().
  }
  return newest->values[number];
}

void thread_slots::set(void* own) noexcept {
  const std::lock_guard lock(mutex_);
  newest_.load(std::memory_order_relaxed)->values[this_threads_number] = own;
}

void thread_slots::clear() noexcept {
  for (table* each = newest_.exchange(nullptr); each != nullptr;) {
    delete[] each->values;
    delete std::exchange(each, each->older);
  }
}

}  // namespace tine::detail
