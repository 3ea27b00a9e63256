#include "checker/arena.hpp"

#include <algorithm>
#include <new>

#include <sys/mman.h>

namespace tine::model {
namespace {

constexpr std::size_t guard_size = std::size_t{64} << 10;  // The largest page.
constexpr std::size_t stack_size = std::size_t{192} << 10;

/// What fresh memory holds, so that reading it does the same in every execution.
constexpr std::byte garbage{0xa5};

}  // namespace

arena::arena() : is_live_(heap_size / granule) {
  const std::size_t size = heap_size + max_threads * (guard_size + stack_size);
  void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) {  // NOLINT(performance-no-int-to-ptr): the system's own macro
    throw std::bad_alloc();
  }
  memory_ = {static_cast<std::byte*>(mapped), size};
  for (thread_id owner = 0; owner < max_threads; ++owner) {
    mprotect(stack_of(owner).data() - guard_size, guard_size, PROT_NONE);
  }
}

void arena::reset() {
  std::fill_n(is_live_.begin(), used_ / granule + 1, 0);
  blocks_.clear();
  used_ = 0;
  open_loans_ = 0;
}

std::span<std::byte> arena::stack_of(thread_id owner) const noexcept {
  return memory_.subspan(heap_size + owner * (guard_size + stack_size) + guard_size, stack_size);
}

void* arena::allocate(std::size_t size, std::size_t alignment, bool is_loan) {
  const std::size_t step = std::max(alignment, granule);
  // A granule stays vacant between two blocks, to catch an overrun.
  const live_block made{(used_ + granule + step - 1) / step * step, std::max<std::size_t>(size, 1),
                        is_loan};
  if (made.size >= heap_size || made.offset + made.size >= heap_size) {
    return nullptr;
  }
  used_ = made.offset + made.size;
  open_loans_ += is_loan ? 1 : 0;
  blocks_.push_back(made);
  mark(made, true);
  std::fill_n(&memory_[made.offset], made.size, garbage);
  return &memory_[made.offset];
}

void arena::release(const void* block) {
  const live_block& freed = find(block);
  open_loans_ -= freed.is_loan ? 1 : 0;
  mark(freed, false);
}

const arena::live_block& arena::find(const void* block) const {
  return *std::partition_point(blocks_.begin(), blocks_.end(), [&](const live_block& each) {
    return each.offset + each.size <= offset_of(block);
  });
}

void arena::mark(const live_block& marked, bool is_live) {
  std::fill_n(&is_live_[marked.offset / granule], (marked.size + granule - 1) / granule,
              is_live ? 1 : 0);
}

}  // namespace tine::model
