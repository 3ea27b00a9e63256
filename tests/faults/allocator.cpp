// The counts are relaxed, so that they hide no race from ThreadSanitizer.

#include "allocator.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <new>
#include <random>

#include <sys/mman.h>

#include "../support/toolchain.hpp"
#include "original.hpp"

namespace tine::test {
namespace {

class tally {
 public:
  std::int64_t add(std::int64_t amount) {
    return sum_.fetch_add(amount, std::memory_order_relaxed) + amount;
  }

 private:
  std::atomic<std::int64_t> sum_{0};
};

tally live_allocations;
tally mapped_bytes;
tally refused_allocations;
tally refused_mappings;
tally threads_seeded;
std::atomic<unsigned> failure_odds{0};  // Zero while memory is plentiful.
std::atomic<std::int64_t> calls_allowed{0};
thread_local int own_allocations = 0;

bool refuses(unsigned longest_odds, tally& refusals) {
  const unsigned odds = std::min(failure_odds.load(std::memory_order_relaxed), longest_odds);
  if (odds == 0 || calls_allowed.fetch_sub(1, std::memory_order_relaxed) > 0) {
    return false;
  }
  thread_local std::minstd_rand random(static_cast<unsigned>(threads_seeded.add(1)));
  const bool is_refused = random() % odds == 0;
  refusals.add(is_refused ? 1 : 0);
  return is_refused;
}

void* allocate(std::size_t size, std::size_t alignment = alignof(std::max_align_t)) noexcept {
  void* memory = nullptr;
  if (posix_memalign(&memory, std::max(alignment, sizeof(void*)), size) != 0) {
    return nullptr;
  }
  live_allocations.add(1);
  return memory;
}

void* try_allocate(std::size_t size, std::size_t alignment = alignof(std::max_align_t)) noexcept {
  ++own_allocations;
  return refuses(~0U, refused_allocations) ? nullptr : allocate(size, alignment);
}

void* or_throw(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

// Not inlined, or the compiler would see free() applied to what new returned, and warn.
[[gnu::noinline]] void deallocate(void* memory) noexcept {
  live_allocations.add(memory != nullptr ? -1 : 0);
  std::free(memory);
}

}  // namespace

memory_shortage::memory_shortage(unsigned one_in, int allowed) {
  calls_allowed = allowed;
  failure_odds = one_in;
}

memory_shortage::~memory_shortage() { failure_odds = 0; }

memory_counts count_memory() {
  return {live_allocations.add(0), mapped_bytes.add(0), refused_allocations.add(0),
          refused_mappings.add(0)};
}

int allocations_of_this_thread() { return own_allocations; }

#ifdef STAND_IN_FOR_MMAP
// The labels give these the C library's names without clashing with its declarations.
void* map_pages(void* hint, std::size_t size, int protection, int flags, int file,
                off_t offset) __asm__("mmap");
int unmap_pages(void* start, std::size_t size) __asm__("munmap");

void* map_pages(void* hint, std::size_t size, int protection, int flags, int file, off_t offset) {
  static auto* const next = original<decltype(map_pages)>("mmap");
  if (refuses(2, refused_mappings)) {
    errno = ENOMEM;
    return MAP_FAILED;  // NOLINT(performance-no-int-to-ptr): the system's own macro
  }
  mapped_bytes.add(static_cast<std::int64_t>(size));
  return next(hint, size, protection, flags, file, offset);
}

int unmap_pages(void* start, std::size_t size) {
  static auto* const next = original<decltype(unmap_pages)>("munmap");
  mapped_bytes.add(-static_cast<std::int64_t>(size));
  return next(start, size);
}
#endif

}  // namespace tine::test

// A sanitizer has its own version of each form, so none can be left to call another.
using tine::test::deallocate;
using tine::test::or_throw;
using tine::test::try_allocate;

void* operator new(std::size_t size) { return or_throw(try_allocate(size)); }
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  // Without glibc, libstdc++ lists a thread_local's destructor here, and forgets it on a failure.
  return tine::test::has_glibc ? try_allocate(size) : tine::test::allocate(size);
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  return or_throw(try_allocate(size, static_cast<std::size_t>(alignment)));
}

void operator delete(void* memory) noexcept { deallocate(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { deallocate(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { deallocate(memory); }
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  deallocate(memory);
}
