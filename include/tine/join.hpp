#pragma once

/// @file
/// tine::join, which runs two callables in parallel.

#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

#include <tine/detail/bound_call.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/fork_context.hpp>
#include <tine/detail/misuse.hpp>
#include <tine/detail/outcome.hpp>
#include <tine/detail/unwinding.hpp>

namespace tine {
namespace detail {

template <class Left, class Right>
using join_values =
    std::pair<value_of<std::invoke_result_t<Left>>, value_of<std::invoke_result_t<Right>>>;

template <class Left, class Right>
using join_result = std::conditional_t<std::is_void_v<std::invoke_result_t<Left>> &&
                                           std::is_void_v<std::invoke_result_t<Right>>,
                                       void, join_values<Left, Right>>;

template <class Fn>
constexpr bool is_worth_moving() {
  if constexpr (std::is_object_v<Fn> && !std::is_reference_v<std::invoke_result_t<Fn>>) {
    return std::is_trivially_copyable_v<Fn> && std::is_trivially_move_constructible_v<Fn> &&
           sizeof(Fn) <= cache_line;
  }
  return false;
}

/// How a join holds a callable. A reference would force a small temporary out of its registers.
template <class Fn>
using held = std::conditional_t<is_worth_moving<Fn>(), Fn, Fn&&>;

template <class Fn>
class right_side final : public join_job {
 public:
  using result_type = std::invoke_result_t<Fn>;

  explicit right_side(Fn&& fn) noexcept : fn_(std::forward<Fn>(fn)) {}

  /// For the joiner, once it has the job back.
  TINE_ALWAYS_INLINE value_of<result_type> call() {
    return invoke_for_value(std::forward<Fn>(fn_));
  }

  void run_scheduled() override {
    outcome_.construct();
    outcome_.get().capture(std::forward<Fn>(fn_));
  }

  /// What run_scheduled() ended with.
  TINE_COLD value_of<result_type> take() {
    outcome<result_type> ended = std::move(outcome_.get());
    outcome_.destroy();
    return ended.take();
  }

  /// Sees this side through after the left one threw. If that ended the thread instead, this side
  /// is skipped unless it has been stolen.
  TINE_COLD void finish_unheard(fork_context& context) {
    if (is_thread_ending()) {
      if (reclaim_without_helping(context, *this)) {
        return;
      }
    } else if (context.reclaim(*this)) {
      run_scheduled();
    }
    if (const std::exception_ptr error = outcome_.get().take_error()) {
      report_lost_exception(error);
    }
    outcome_.destroy();
  }

 private:
  held<Fn> fn_;
  manual_lifetime<outcome<result_type>> outcome_;
};

template <class Left, class Right>
TINE_ALWAYS_INLINE join_values<Left, Right> join_on(fork_context& context, Left&& left,
                                                    Right&& right) {
  using left_value = value_of<std::invoke_result_t<Left>>;
  right_side<Right> forked(std::forward<Right>(right));
  context.fork(forked);
  left_value first = [&]() -> left_value {
    TINE_TRY { return invoke_for_value(std::forward<Left>(left)); }
    TINE_CATCH_ALL {
      forked.finish_unheard(context);
      TINE_RETHROW;
    }
  }();
  if (context.reclaim(forked)) {
    return {std::forward<left_value>(first), forked.call()};
  }
  return {std::forward<left_value>(first), forked.take()};
}

/// A join outside a pool, or one whose right side has a context to carry.
template <class Left, class Right>
TINE_COLD join_values<Left, Right> join_with_preparation(held<Left> left, held<Right> right) {
  const invoke_in_context in_forkers_context;
  std::optional<guest_scope> guest;
  if (this_fork_context == nullptr) {
    guest.emplace();
  }
  return join_on(*this_fork_context, std::forward<Left>(left),
                 [&]() -> std::invoke_result_t<Right> {
                   return in_forkers_context(std::forward<Right>(right));
                 });
}

}  // namespace detail

/// Calls `left` on this thread while offering `right` to other workers, and returns when both have
/// ended.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. It is never refused, though a bad `TINE_` variable for
/// `compute` throws std::invalid_argument. While it waits, the thread runs only work that `right`
/// forked. The two sides may run one after the other, so neither should depend on the other having
/// started. It allocates nothing, and copies neither callable, though it may move a temporary.
///
/// Both sides always run. If both throw, the left exception reaches the caller and the right one
/// goes to the exception handler (see set_exception_handler). The result is void if both sides
/// return void; otherwise it is a std::pair, with std::monostate for a void side.
///
///   auto [a, b] = tine::join([&] { return sum(l); }, [&] { return sum(r); });
template <class Left, class Right>
TINE_ALWAYS_INLINE detail::join_result<Left, Right> join(Left&& left, Right&& right) {
  using result = detail::join_result<Left, Right>;
  detail::fork_context* context = detail::this_fork_context;
  if (TINE_UNLIKELY(context == nullptr || detail::has_context_hook())) {
    return static_cast<result>(detail::join_with_preparation<Left, Right>(
        std::forward<Left>(left), std::forward<Right>(right)));
  }
  return static_cast<result>(
      detail::join_on(*context, std::forward<Left>(left), std::forward<Right>(right)));
}

/// @private
/// Not for calling. It catches a call that fits no other overload, so that the compiler prints one
/// message that says what to change.
template <class Later = void>
std::pair<detail::any_result, detail::any_result> join(TINE_ANY_OTHER_CALL) {
  static_assert(detail::is_never<Later>,
                "tine: join takes two callables that need no arguments. Capture those in lambdas.");
  return {};
}

}  // namespace tine
