#pragma once

// The marks of the work that this thread is in, and how they follow a coroutine. Work that has none
// pays only for tests of one flag.

#include <cstdint>
#include <memory>

#include <tine/detail/block_pool.hpp>
#include <tine/detail/manual_lifetime.hpp>

#include "sync/stack_state.hpp"

namespace tine::detail {

/// False only if the work has no marks.
TINE_ALWAYS_INLINE bool may_be_marked() noexcept { return TINE_UNLIKELY(this_stack.is_marked); }

work_marks current_marks() noexcept;

/// Until the next call, or the end of the worker's turn.
void set_marks(const work_marks& marks) noexcept;

/// The work's lock_holder, which it gets at the first call.
std::uint64_t become_lock_holder() noexcept;

struct marks_deleter {
  void operator()(work_marks* saved) const noexcept {
    block_allocator<work_marks>().deallocate(saved, 1);
  }
};
using saved_marks = std::unique_ptr<work_marks, marks_deleter>;

/// A copy of the current marks, to keep during a wait. Null if there are none, or no memory.
saved_marks save_marks() noexcept;

/// Gives a coroutine its marks while it runs on this thread, and then puts the thread's own back.
class marks_scope {
 public:
  /// Without `own` it has the thread's label, and is no holder of the thread's locks.
  TINE_ALWAYS_INLINE explicit marks_scope(const work_marks* own) noexcept
      : has_entered_(may_be_marked() || TINE_UNLIKELY(own != nullptr)) {
    if (has_entered_) {
      enter(own);
    }
  }
  TINE_ALWAYS_INLINE ~marks_scope() {
    if (TINE_UNLIKELY(has_entered_) || may_be_marked()) {
      leave();
    }
  }
  marks_scope(const marks_scope&) = delete;
  marks_scope& operator=(const marks_scope&) = delete;

 private:
  void enter(const work_marks* own) noexcept;
  void leave() noexcept;

  const bool has_entered_;
  manual_lifetime<work_marks> outer_;
};

}  // namespace tine::detail
