#pragma once

// How tine's coroutines pass control on.
//
// Returning a handle from await_suspend would be shorter, but GCC makes that a tail call only when
// it optimises and no sanitizer is on. Here a loop resumes one coroutine after another instead.

#if defined(__cpp_impl_coroutine)

#include <coroutine>
#include <cstdint>
#include <exception>
#include <optional>
#include <utility>

#include <tine/detail/compiler.hpp>
#include <tine/detail/context.hpp>
#include <tine/detail/promised.hpp>

namespace tine::detail {

/// What a coroutine knows of the outermost task that awaits it. All null under a foreign one.
struct coroutine_chain {
  future_base* root = nullptr;  ///< The state that the outermost task ends.
  std::coroutine_handle<> outermost;
  bool is_spawned = false;  ///< Otherwise sync_wait has started it, and blocks a thread for it.
};

/// Runs the outermost task on this thread until it first suspends.
TINE_API void run_chain(const coroutine_chain& chain);

/// Queues the start of the outermost task. If this throws, the chain has been ended.
TINE_API void spawn_chain(executor& target, const coroutine_chain& chain);

/// Settles the root, which has its result, and drops the chain's reference to it.
TINE_API void end_chain(const coroutine_chain& chain) noexcept;

/// For a coroutine whose thread is ending. Once the unwinding has left it, it is destroyed with all
/// that await it, from the outermost down, and the root's promise is broken, if there is a root.
TINE_API void abandon_chain(const coroutine_chain& chain) noexcept;

/// The last act of an await_suspend of `from`: it may have been resumed or destroyed on return.
TINE_API void transfer(std::coroutine_handle<> from, std::coroutine_handle<> to) noexcept;

/// Destroys a coroutine whose parameters may own a million more.
TINE_API void destroy_frame(std::coroutine_handle<> frame) noexcept;

/// Whether `error` is how a coroutine obeyed the cancellation of its future.
TINE_API bool obeys_cancellation(const future_base& root, const std::exception_ptr& error) noexcept;

/// Who is left on the stack below a coroutine.
enum class driven_by : std::uint8_t { worker_loop, caller };

/// The part of an awaiter that gets its coroutine resumed on an executor, in its own context.
class TINE_API suspension : public watcher {
 public:
  /// Throws if the executor refuses.
  void resume_on(executor& target, const coroutine_chain& chain, std::coroutine_handle<> suspended);

  /// False if `source` has ended, so that the coroutine is to go on. Throws std::system_error
  /// if it could end only after this coroutine.
  bool resume_after(future_base& source, const coroutine_chain& chain,
                    std::coroutine_handle<> suspended);

  void notify(future_base& source) noexcept final;

  /// With `refusal` set, the coroutine is resumed only to throw it.
  void resume(std::exception_ptr refusal, driven_by driver);

  fp_mode mode{};  ///< What the coroutine was suspended in.

 protected:
  ~suspension() = default;

  void throw_if_refused() {
    if (refusal_ != nullptr) {
      std::rethrow_exception(std::exchange(refusal_, nullptr));
    }
  }

 private:
  void prepare(const coroutine_chain& chain, std::coroutine_handle<> suspended) noexcept;

  std::coroutine_handle<> suspended_;
  const future_base* spawned_ = nullptr;
  executor_id place_ = executor_id::none;
  std::optional<context_snapshot> context_;
  std::exception_ptr refusal_;
};

}  // namespace tine::detail

#endif
