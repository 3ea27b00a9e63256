// A few of the block pool's blocks, kept where making and dropping a task needs no call.

#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <utility>

#include <tine/detail/block_pool.hpp>
#include <tine/detail/compiler.hpp>

namespace tine::compat::detail {

struct spare_block {
  spare_block* next;
  std::size_t room;  ///< How many more may go on top of this one.
};

/// The top of a stack for each size. The bottom entry is a marker, whose `next` is null. It leaves
/// no room until the thread first frees a block, nor after its end.
TINE_API extern __thread std::array<spare_block*, tine::detail::block_sizes.size()>
    this_threads_spares TINE_FAST_TLS;

/// Frees the block, and sets up this thread's stacks if it has none.
TINE_API void free_beyond_spares(void* block, tine::detail::block_kind kind) noexcept;

template <tine::detail::block_kind Kind>
void* allocate_object(std::size_t size) {
  if constexpr (Kind < tine::detail::block_kind::unpooled) {
    spare_block*& top = this_threads_spares[static_cast<std::size_t>(Kind)];
    if (TINE_LIKELY(top->next != nullptr)) {
      return std::exchange(top, top->next);
    }
  }
  return tine::detail::allocate_block(Kind, size);
}

template <tine::detail::block_kind Kind>
void free_object(void* block) noexcept {
  if constexpr (Kind < tine::detail::block_kind::unpooled) {
    spare_block*& top = this_threads_spares[static_cast<std::size_t>(Kind)];
    if (TINE_LIKELY(top->room > 0)) {
      top = ::new (block) spare_block{top, top->room - 1};
      return;
    }
  }
  free_beyond_spares(block, Kind);
}

}  // namespace tine::compat::detail
