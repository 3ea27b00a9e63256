#include <cstddef>
#include <utility>

#include <tine/compat/detail/spare_blocks.hpp>
#include <tine/detail/sanitizer.hpp>

namespace tine::compat::detail {
namespace {

constexpr std::size_t most_spares = 128;  // A recursion needs about two for each level.

constinit spare_block open_bottom{nullptr, most_spares};
constinit spare_block closed_bottom{nullptr, 0};

using stacks = decltype(this_threads_spares);

constexpr stacks empty_stacks(spare_block& bottom) noexcept {
  stacks empty{};
  empty.fill(&bottom);
  return empty;
}

struct spares_of_thread {
  spares_of_thread() noexcept { this_threads_spares = empty_stacks(open_bottom); }

  ~spares_of_thread() {
    const stacks left = std::exchange(this_threads_spares, empty_stacks(closed_bottom));
    for (std::size_t index = 0; index < left.size(); ++index) {
      for (spare_block* top = left[index]; top != &open_bottom;) {
        tine::detail::free_block(std::exchange(top, top->next),
                                 static_cast<tine::detail::block_kind>(index));
      }
    }
  }
};

constinit thread_local bool has_had_spares = false;

}  // namespace

__thread stacks this_threads_spares = empty_stacks(closed_bottom);

void free_beyond_spares(void* block, tine::detail::block_kind kind) noexcept {
  tine::detail::free_block(block, kind);
  if (!std::exchange(has_had_spares, true) && !tine::detail::sanitizer::forbids_pooling()) {
    static thread_local const spares_of_thread spares;
  }
}

}  // namespace tine::compat::detail
