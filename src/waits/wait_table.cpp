#include "waits/wait_table.hpp"

#include <memory>
#include <new>
#include <span>
#include <thread>

#include <absl/cleanup/cleanup.h>

#include <tine/detail/sanitizer.hpp>
#include <tine/timer_clock.hpp>

#include "platform/coarse_clock.hpp"
#include "platform/memory.hpp"
#include "sync/simulator.hpp"
#include "waits/wait_shelves.hpp"

namespace tine::detail {
namespace {

constexpr std::size_t first_segment_bytes = 4096;

std::size_t bytes_of(const wait_segment& segment) noexcept {
  return sizeof(wait_segment) + segment.size * sizeof(wait_slot);
}

/// Adds a segment that is twice as large as `full`, unless another thread has.
void grow(wait_shelf& shelf, wait_segment* full) {
  const std::size_t bytes = full != nullptr ? 2 * bytes_of(*full) : first_segment_bytes;
  auto* added = static_cast<wait_segment*>(platform::map_zeroed(bytes));
  *added = {full, reinterpret_cast<wait_slot*>(added + 1),
            (bytes - sizeof(wait_segment)) / sizeof(wait_slot)};
  // Release: pairs with the loads in claim_slot() and visit_waits().
  if (!shelf.newest.compare_exchange_strong(full, added, std::memory_order_acq_rel)) {
    platform::unmap(added, bytes);
  }
}

/// Goes round the newest segment, and grows once a round has found half of it taken. So a claim
/// looks at a few slots on average.
wait_slot& claim_slot(wait_shelf& shelf, std::uintptr_t entry) {
  for (;;) {
    wait_segment* segment = shelf.newest.load(std::memory_order_acquire);
    const std::size_t index = shelf.cursor.load(std::memory_order_relaxed);
    const std::size_t misses = shelf.misses.load(std::memory_order_relaxed);
    if (TINE_UNLIKELY(segment == nullptr || index >= segment->size)) {
      if (segment == nullptr || misses > segment->size / 2) {
        grow(shelf, segment);
      }
      shelf.cursor.store(0, std::memory_order_relaxed);
      shelf.misses.store(0, std::memory_order_relaxed);
      continue;
    }
    shelf.cursor.store(index + 1, std::memory_order_relaxed);
    wait_slot& slot = segment->slots[index];
    // Release: hands the wait to try_hold().
    std::uintptr_t seen = slot.load(std::memory_order_relaxed);
    if (TINE_LIKELY(seen == 0) &&
        slot.compare_exchange_strong(seen, entry, std::memory_order_release,
                                     std::memory_order_relaxed)) {
      return slot;
    }
    shelf.misses.store(misses + 1, std::memory_order_relaxed);
  }
}

/// Marks the slot's wait as being read, and returns its address. Zero if the slot is empty.
std::uintptr_t try_hold(wait_slot& slot) noexcept {
  // Acquire: pairs with claim_slot(), and with the end of another visit.
  for (std::uintptr_t seen = slot.load(std::memory_order_relaxed); seen != 0;) {
    if ((seen & wait_segment::being_read) != 0) {
      std::this_thread::yield();
      seen = slot.load(std::memory_order_relaxed);
    } else if (slot.compare_exchange_strong(seen, seen | wait_segment::being_read,
                                            std::memory_order_acquire, std::memory_order_relaxed)) {
      return seen;
    }
  }
  return 0;
}

}  // namespace

void list_wait(noted_wait& wait) noexcept try {
  wait.simulation = this_threads_simulation();
  wait.since = wait.simulation != 0 ? timer_now() : platform::coarse_now();
  wait_shelf& shelf = wait_shelves[this_threads_shard()];
  sanitizer::release(&wait);  // Pairs with visit_waits().
  wait.slot = &claim_slot(shelf, reinterpret_cast<std::uintptr_t>(&wait));
} catch (const std::bad_alloc&) {
  wait.slot = nullptr;  // Only a dump misses it.
}

void unlist_wait(noted_wait& wait) noexcept {
  wait_slot* slot = wait.slot;
  if (slot == nullptr) {
    return;
  }
  const auto entry = reinterpret_cast<std::uintptr_t>(&wait);
  // Acquire: pairs with the end of a visit, whose reading comes before the wait is used again.
  for (std::uintptr_t seen = entry; !slot->compare_exchange_strong(
           seen, 0, std::memory_order_acquire, std::memory_order_relaxed);
       seen = entry) {
    std::this_thread::yield();
  }
  sanitizer::acquire(&wait);
}

void visit_waits(absl::FunctionRef<void(const noted_wait&, const void* slot)> visit) {
  for (const wait_shelf& shelf : wait_shelves) {
    for (const wait_segment* segment = shelf.newest.load(std::memory_order_acquire);
         segment != nullptr; segment = segment->older) {
      for (wait_slot& slot : std::span(segment->slots, segment->size)) {
        if (const std::uintptr_t entry = try_hold(slot); entry != 0) {
          // NOLINTNEXTLINE(performance-no-int-to-ptr): tagged
          const auto* wait = reinterpret_cast<const noted_wait*>(entry);
          sanitizer::acquire(wait);
          const absl::Cleanup let_go = [&] {
            sanitizer::release(wait);
            slot.store(entry, std::memory_order_release);  // Pairs with unlist_wait().
          };
          visit(*wait, &slot);
        }
      }
    }
  }
}

void forget_waits_of_parent() noexcept { std::construct_at(&wait_shelves); }

}  // namespace tine::detail
