#pragma once

/// @file
/// tine::async_get, which lets Asio code wait for a tine future or coroutine.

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

/// An Asio operation that waits for `work`, and completes with its result.
///
/// `work` is a tine::task, a future or a shared_future, and is consumed. A task is started on the
/// caller's executor, or on `compute` if the caller has none. Throws std::future_error if `work` is
/// not valid.
///
/// The handler's signature is `void(std::exception_ptr, T)`, or `void(std::exception_ptr)` if `T`
/// is void. The handler is posted to the executor of `token`, which counts the wait as outstanding
/// work, and it sees the caller's context (see set_context_hook). Asio's cancellation, which Boost
/// has from 1.77 on, cancels `work`.
///
///   Row row = co_await tine::async_get(tine::with_timeout(1s, fetch(id)), asio::use_awaitable);
template <class Work, class Token, class T = detail::value_of_input<Work>>
auto async_get(Work work, Token&& token) {
  return boost::asio::async_initiate<Token, typename detail::asio_signature<T>::type>(
      detail::start_async_get(), token, std::move(work));
}

}  // namespace tine
