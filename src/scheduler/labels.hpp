#pragma once

// The label of the work that this thread is in, and how it follows a coroutine.

#include <cstdint>
#include <memory>

#include <tine/detail/block_pool.hpp>
#include <tine/detail/manual_lifetime.hpp>
#include <tine/task_label.hpp>

#include "sync/stack_state.hpp"
#include "threads/worker.hpp"

namespace tine::detail {

inline std::uint32_t this_threads_turn() noexcept {
  return this_worker != nullptr ? this_worker->meter.heartbeat() : 0;
}

/// Null if there is none.
inline const scoped_label* current_label() noexcept {
  return TINE_UNLIKELY(this_stack.label.scope != nullptr) &&
                 this_stack.labelled_turn == this_threads_turn()
             ? &this_stack.label
             : nullptr;
}

/// Until the next call, or the end of the worker's turn.
void set_label(const scoped_label& label) noexcept;

struct label_deleter {
  void operator()(scoped_label* saved) const noexcept {
    block_allocator<scoped_label>().deallocate(saved, 1);
  }
};
using saved_label = std::unique_ptr<scoped_label, label_deleter>;

/// A copy of the current label, to keep during a wait. Null if there is none, or no memory.
saved_label save_label() noexcept;

/// Puts this thread's label back when it goes, since a coroutine that suspends leaves its own.
class label_restorer {
 public:
  label_restorer() noexcept : was_labelled_(current_label() != nullptr) {
    if (TINE_UNLIKELY(was_labelled_)) {
      outer_.construct(this_stack.label);
    }
  }
  ~label_restorer() {
    if (TINE_UNLIKELY(this_stack.label.scope != (was_labelled_ ? outer_.get().scope : nullptr))) {
      set_label(was_labelled_ ? outer_.get() : scoped_label{});
    }
  }
  label_restorer(const label_restorer&) = delete;
  label_restorer& operator=(const label_restorer&) = delete;

 private:
  bool was_labelled_;
  manual_lifetime<scoped_label> outer_;
};

}  // namespace tine::detail
