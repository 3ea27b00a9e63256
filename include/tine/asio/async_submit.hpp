#pragma once

/// @file
/// tine::async_submit, which lets Asio code run a function on a tine executor.

#include <functional>
#include <type_traits>
#include <utility>  // Before Asio, because Boost 1.74 uses it without including it.

#include <boost/asio/async_result.hpp>

#include <tine/detail/asio_wait.hpp>
#include <tine/registry.hpp>
#include <tine/submit.hpp>

namespace tine {
namespace detail {

template <class Fn>
using asio_result = std::decay_t<cancellable_result<Fn>>;

struct start_async_submit {
  template <class Handler, class Fn>
  void operator()(Handler&& handler, const kept_destination& kept, Fn fn) const {
    using result = asio_result<Fn>;
    const destination target = kept.get();
    const cancel_token token = token_for<Fn>();
    // A reference that `fn` returns may point into `fn`, so it is copied while that lives.
    auto call = [fn = std::move(fn), token = token]() mutable -> result {
      if constexpr (takes_token<Fn>) {
        return std::invoke(std::move(fn), std::move(token));
      } else {
        return std::invoke(std::move(fn));
      }
    };
    asio_wait<result, std::decay_t<Handler>, handler_runs::maybe_at_once>::run(
        std::forward<Handler>(handler),
        [&] {
          return future<result>(make_submitted(target.kind_of_submission(), {}, std::move(call)));
        },
        [&](future_base& work) { enqueue_guarded(target, &work, token); });
  }
};

}  // namespace detail

/// An Asio operation that runs `fn()` on `target`, and completes with its result.
///
/// `target` is a tag, an executor or a task_queue. The handler runs on the executor of `token`,
/// which counts the call as outstanding work, and it sees the caller's context (see
/// set_context_hook). Its signature is `void(std::exception_ptr, R)`, or `void(std::exception_ptr)`
/// if `fn` returns nothing. The exception is that of `fn`, or rejected_execution, or
/// task_cancelled. An unknown tag is thrown to the caller instead, as std::invalid_argument.
///
/// The task counts against executor_options::queue_capacity. Asio's cancellation, which Boost has
/// from 1.77 on, acts as future::cancel does, and `fn` may take a cancel_token. Associated
/// allocators are ignored.
///
///   Row row = co_await tine::async_submit(tine::io, read_row, asio::use_awaitable);
template <class Target, class Fn, class Token, class = detail::if_target<Target>>
auto async_submit(Target&& target, Fn&& fn, Token&& token) {
  using signature = typename detail::asio_signature<detail::asio_result<Fn>>::type;
  return boost::asio::async_initiate<Token, signature>(
      detail::start_async_submit(), token, detail::kept_destination(detail::resolve(target)),
      std::decay_t<Fn>(std::forward<Fn>(fn)));
}

}  // namespace tine
