#pragma once

/// @file
/// tine::as_future, the completion token with which an Asio operation returns a tine::future.

#include <memory>

#include <tine/detail/asio_token.hpp>

namespace tine {

/// The type of the completion token tine::as_future.
struct as_future_t {
  /// Returns a token that acts as tine::as_future does, and also knows the socket, stream or timer
  /// that the operation belongs to.
  ///
  /// The operation is started on the executor of `object`, and cancelling the future stops it with
  /// any version of Boost: through the cancellation slot if the operation has one, and otherwise by
  /// `object.cancel()`, which stops the object's other operations too. `object` must live until the
  /// future is ready.
  template <class Object>
  [[nodiscard]] detail::as_future_on<Object> on(Object& object) const noexcept {
    return {std::addressof(object)};
  }
};

/// A completion token that makes any Asio operation return a tine::future.
///
///   std::size_t read = co_await socket.async_read_some(buffer, tine::as_future);
///
/// An error code is thrown as boost::system::system_error, and several values come as a std::tuple.
/// From Boost 1.77 on, cancelling the future cancels an operation that names its executor, as
/// Asio's own do; see as_future_t::on for the rest. It then throws task_cancelled. The future is
/// never ready before the operation has ended, not even under with_timeout, so buffers stay safe.
inline constexpr as_future_t as_future{};

}  // namespace tine
