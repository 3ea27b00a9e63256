#pragma once

#include <type_traits>
#include <utility>  // Before Asio, because Boost 1.74 uses it without including it.

#include <boost/asio/async_result.hpp>

#include <tine/detail/asio_submission.hpp>
#include <tine/registry.hpp>

namespace tine {

/// An Asio operation that runs `fn()` on `target`, a tag or an executor, and then completes on the
/// token's own executor, which has work until then.
///
///   Row row = co_await tine::async_submit(tine::io, read_row, asio::use_awaitable);
///
/// The signature is `void(std::exception_ptr, R)`, or `void(std::exception_ptr)` if `fn` returns
/// nothing. The exception is that of `fn`, or rejected_execution, or task_cancelled. The task
/// counts against queue_capacity. Asio's cancellation slots and associated allocators are ignored.
template <class Target, class Fn, class Token, class = detail::if_target<Target>>
auto async_submit(Target&& target, Fn&& fn, Token&& token) {
  using signature = typename detail::asio_signature<std::decay_t<detail::call_result<Fn>>>::type;
  return boost::asio::async_initiate<Token, signature>(detail::start_asio_submission(), token,
                                                       &detail::resolve(target),
                                                       std::decay_t<Fn>(std::forward<Fn>(fn)));
}

}  // namespace tine
