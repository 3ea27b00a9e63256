#pragma once

// How tine's coroutines pass control on.
//
// Returning a handle from await_suspend would be shorter, but GCC makes that a tail call only when
// it optimises and no sanitizer is on. Here a loop resumes one coroutine after another instead.

#if defined(__cpp_impl_coroutine)

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

#include <tine/detail/compiler.hpp>
#include <tine/detail/context.hpp>
#include <tine/detail/promised.hpp>

namespace tine::detail {

/// Resumes `first`, and whatever it transfers to, until nothing is left to run on this thread.
TINE_API void drive(std::coroutine_handle<> first);

/// For a coroutine whose thread is ending. Once the unwinding has left it, drive() destroys it and
/// all that await it, from `outermost` down, and breaks the promise of `root`, unless that is null.
TINE_API void abandon_chain(future_base* root, std::coroutine_handle<> outermost) noexcept;

/// The last act of an await_suspend of `from`: it may have been resumed or destroyed on return.
TINE_API void transfer(std::coroutine_handle<> from, std::coroutine_handle<> to) noexcept;

/// Destroys a coroutine whose parameters may own a million more.
TINE_API void destroy_frame(std::coroutine_handle<> frame) noexcept;

/// Whether `error` is how a coroutine obeyed the cancellation of its future.
TINE_API bool obeys_cancellation(const future_base& root, const std::exception_ptr& error) noexcept;

/// The part of an awaiter that gets its coroutine resumed on an executor, in its own context.
class TINE_API suspension : public watcher {
 public:
  /// Throws if the executor refuses.
  void resume_on(executor& target, std::coroutine_handle<> suspended);

  /// False if `source` has ended, so that the coroutine is to go on. `root` may be null.
  bool resume_after(future_base& source, future_base* root, std::coroutine_handle<> suspended);

  void notify(future_base& source) noexcept final;

  /// With `refusal` set, the coroutine is resumed only to throw it.
  void resume(std::exception_ptr refusal);

  fp_mode mode{};  ///< What the coroutine was suspended in.

 protected:
  ~suspension() = default;

  void throw_if_refused() {
    if (refusal_ != nullptr) {
      std::rethrow_exception(std::exchange(refusal_, nullptr));
    }
  }

 private:
  std::coroutine_handle<> suspended_;
  executor_id place_ = executor_id::none;
  std::optional<context_snapshot> context_;
  std::exception_ptr refusal_;
};

}  // namespace tine::detail

#endif
