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

#include <tine/cancel_token.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/context.hpp>
#include <tine/detail/noted_wait.hpp>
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
TINE_API void spawn_chain(destination target, const coroutine_chain& chain);

/// Queues the start of a task that a combinator owns, on this thread's executor or else on
/// `compute`. No cancellation keeps it from starting, and a refusal becomes its result.
TINE_API void spawn_child_chain(const coroutine_chain& chain) noexcept;

/// Settles the root, which has its result, and drops the chain's reference to it.
TINE_API void end_chain(const coroutine_chain& chain) noexcept;

/// For a coroutine whose thread is ending. Once the unwinding has left it, it is destroyed with all
/// that await it, from the outermost down, and the root's promise is broken, if there is a root.
TINE_API void abandon_chain(const coroutine_chain& chain) noexcept;

/// The last act of an await_suspend of `from`: it may have been resumed or destroyed on return.
TINE_API void transfer(std::coroutine_handle<> from, std::coroutine_handle<> to) noexcept;

/// Destroys a coroutine whose parameters may own a million more.
TINE_API void destroy_frame(std::coroutine_handle<> frame) noexcept;

TINE_API void end_visit(coroutine_holdings& holdings, std::coroutine_handle<> visitor) noexcept;

/// Gives up the place in a task_queue that `visitor`, the innermost coroutine, took by resume_on.
inline void leave_queue(const coroutine_chain& chain, std::coroutine_handle<> visitor) noexcept {
  if (chain.root != nullptr && TINE_UNLIKELY(chain.root->holdings != nullptr)) {
    end_visit(*chain.root->holdings, visitor);
  }
}

/// The token that a cancellation of the root sets. Under a foreign coroutine, nothing sets it.
TINE_API cancel_token token_of(const coroutine_chain& chain);

/// Who is left on the stack below a coroutine.
enum class driven_by : std::uint8_t { worker_loop, caller };

/// The part of an awaiter that gets its coroutine resumed on an executor, in its own context.
class TINE_API suspension : public watcher {
 public:
  /// Throws if the executor refuses.
  void resume_on(executor& target, const coroutine_chain& chain, std::coroutine_handle<> suspended);

  /// Resumes the coroutine once it has a place in `queue`. `turn` gets the future of that, which
  /// may fail. Throws if the executor refuses.
  void resume_in(queue_node& queue, const coroutine_chain& chain, std::coroutine_handle<> suspended,
                 future_handle<void>& turn);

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

  /// Call first. `site` is null in another library's coroutine.
  void set_site(const await_site* site) noexcept { note_.site = site; }

  [[nodiscard]] bool is_refused() const noexcept { return refusal_ != nullptr; }

  void throw_if_refused() {
    if (is_refused()) {
      std::rethrow_exception(std::exchange(refusal_, nullptr));
    }
  }

 private:
  void prepare(const coroutine_chain& chain, std::coroutine_handle<> suspended) noexcept;
  void prepare_to_watch(future_base& source, const coroutine_chain& chain,
                        std::coroutine_handle<> suspended);
  void queue_on(scheduler& runs_on, const coroutine_chain& chain,
                std::coroutine_handle<> suspended);
  void publish(const task* awaited) noexcept;
  void withdraw() noexcept;

  std::coroutine_handle<> suspended_;
  noted_wait note_;  // It owns its marks.
  work_ticket ticket_;
  bool is_spawned_ = false;
  std::optional<context_snapshot> context_;
  std::exception_ptr refusal_;
};

}  // namespace tine::detail

#endif
