#pragma once

// Futures that get their results from something other than a queued task.

#include <exception>
#include <memory>
#include <utility>

#include <tine/detail/block_pool.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/destination.hpp>
#include <tine/detail/future_state.hpp>
#include <tine/detail/process_generation.hpp>
#include <tine/detail/work_ticket.hpp>

namespace tine::detail {

/// Readies a new promised state, and gives it a second reference, for its producer. An untagged
/// continuation of it goes to `home`.
TINE_API void begin_promised(future_base& made, executor_id home) noexcept;

/// Settles a promised state that has its result, and drops one reference to it.
TINE_API void end_promised(future_base& ended) noexcept;

/// Has a cancellation of `dependent` go on to `source`, and no longer to any earlier source.
TINE_API void depend_on(future_base& dependent, future_base& source) noexcept;

/// Throws std::future_error if fork() left the source in the parent, where it would never end.
TINE_API void require_watchable(const future_base& source);

/// Notifies `waiting` once `source` has ended, which may be before this returns. A future has one
/// watcher at a time, and that must hold its handle.
TINE_API void watch(future_base& source, watcher& waiting) noexcept;

/// Where a continuation runs: on `target`, or else on its source's `home`, or else on `compute`.
TINE_API executor_id place_continuation(destination target, executor_id home);

/// Has a promised task run on its scheduler, through `queue` if that is given and past any
/// capacity, or cancelled with the refusal. Takes over one reference.
TINE_API void queue_promised(future_base& work, queue_node* queue,
                             const work_ticket& ticket) noexcept;

/// A future_base or a future_state that has nothing to run, and so is never queued.
template <class Base>
class unqueued : public Base {
 public:
  void run_scheduled() final { std::terminate(); }

 protected:
  explicit unqueued(block_kind block) noexcept : Base(task_kind::promised, block) {}
  ~unqueued() = default;
};

/// One with a result, which a cancellation replaces.
template <class T>
class unqueued_state : public unqueued<future_state<T>> {
 public:
  void cancel(std::exception_ptr reason) noexcept override {
    this->set_cancelled(std::move(reason));
  }

 protected:
  explicit unqueued_state(block_kind block) noexcept : unqueued<future_state<T>>(block) {}
  ~unqueued_state() = default;
};

template <class T>
class promised_state final : public unqueued_state<T>, public pooled<promised_state<T>> {
 public:
  explicit promised_state(executor_id home) noexcept
      : unqueued_state<T>(block_kind_of<promised_state>) {
    begin_promised(*this, home);
  }

  /// One that has no producer: its maker gives it its result, and then calls end_unshared().
  promised_state() noexcept : unqueued_state<T>(block_kind_of<promised_state>) {
    this->generation = process_generation;
  }
};

/// A state that only its producer ends. Cancelling it reaches its sources, and nothing else.
template <class T>
future_handle<T> make_relay(executor_id home) {
  future_handle<T> made(new promised_state<T>(home));
  made->state.try_claim();
  return made;
}

/// A state that has ended already, with what `make` returns or throws.
template <class T, class Make>
future_handle<T> make_ended(Make&& make) {
  future_handle<T> made(new promised_state<T>());
  made->end_unshared();
  made->result().capture(std::forward<Make>(make));
  return made;
}

/// Moves the exception of `from`, if it has one. A cancellation stays a cancellation.
template <class From, class To>
bool pass_failure(future_state<From>& from, future_state<To>& to) noexcept {
  std::exception_ptr error = from.result().take_error();
  if (error == nullptr) {
    return false;
  }
  from.was_cancelled() ? to.set_cancelled(std::move(error)) : to.result().fail(std::move(error));
  return true;
}

}  // namespace tine::detail
