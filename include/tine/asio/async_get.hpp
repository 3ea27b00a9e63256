#pragma once

#include <type_traits>
#include <utility>  // Before Asio, because Boost 1.74 uses it without including it.

#include <boost/asio/async_result.hpp>

#include <tine/detail/asio_wait.hpp>
#include <tine/detail/awaitable_input.hpp>

namespace tine {
namespace detail {

struct start_async_get {
  template <class Handler, class Work>
  void operator()(Handler&& handler, Work work) const {
    using input = awaitable_input<Work>;
    asio_wait<value_of_input<Work>, std::decay_t<Handler>, handler_runs::later>::run(
        std::forward<Handler>(handler), [&] { return input::prepare(work); },
        [&](future_base& /*prepared*/) { input::start(work); });
  }
};

}  // namespace detail

/// An Asio operation that waits for `work`: a future, a shared_future, or a task, which it starts
/// on the caller's executor or else on `compute`. Its handler is posted to the token's own
/// executor, which has work until then, and runs in the caller's context.
///
///   Row row = co_await tine::async_get(tine::with_timeout(1s, fetch(id)), asio::use_awaitable);
///
/// The signature is `void(std::exception_ptr, T)`, or `void(std::exception_ptr)` if T is void.
/// Asio's cancellation, which Boost has from 1.77 on, cancels the future.
template <class Work, class Token, class T = detail::value_of_input<Work>>
auto async_get(Work work, Token&& token) {
  return boost::asio::async_initiate<Token, typename detail::asio_signature<T>::type>(
      detail::start_async_get(), token, std::move(work));
}

}  // namespace tine
