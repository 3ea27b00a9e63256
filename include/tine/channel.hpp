#pragma once

/// @file
/// tine::channel, a bounded queue of values between tasks.

#include <cstddef>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <tine/detail/boundary.hpp>
#include <tine/detail/channel_state.hpp>
#include <tine/errors.hpp>
#include <tine/future.hpp>

namespace tine {

/// A bounded first-in, first-out queue of values, for any number of senders and receivers.
///
/// Those that wait hold no thread, and are served in the order of their arrival. Every member is
/// thread-safe. The move constructor of `T` may run under the channel's lock, so it must not use
/// the channel.
///
///   while (std::optional<Order> order = co_await orders.receive()) fill(*order);
template <class T>
class TINE_BY_CONTAINER_MODE channel {
  static_assert(std::is_object_v<T> && std::is_move_constructible_v<T>,
                "tine: a channel carries values that can be moved.");
  using state = detail::channel_state<T>;

 public:
  /// Makes an open channel that holds up to `capacity` values. Throws std::invalid_argument if
  /// `capacity` is below 1.
  explicit channel(std::ptrdiff_t capacity)
      : state_(std::make_shared<state>(detail::checked_channel_capacity(capacity))) {}

  /// A channel cannot be copied or moved. Share it by reference.
  channel(const channel&) = delete;

  /// A channel cannot be assigned to.
  channel& operator=(const channel&) = delete;

  /// Closes the channel, and does not wait. The values that are still in it are destroyed.
  ~channel() { close(); }

  /// Sends `value`, and returns a future that is ready once the value is in the channel.
  ///
  /// The call itself does not wait for room. If the future throws, the value was not sent: it
  /// throws task_cancelled after a cancellation, and channel_closed after close().
  future<void> send(T value) {
    typename state::items item;
    item.emplace_back(std::move(value));
    return state::send(state_, std::move(item));
  }

  /// Sends a copy of `value` if the channel is open and has room now, and returns whether it did.
  [[nodiscard]] bool try_send(const T& value) { return try_send(T(value)); }

  /// Moves `value` into the channel if that is open and has room now, and returns whether it did.
  /// If it returns false, `value` is intact.
  [[nodiscard]] bool try_send(T&& value) {
    return state_->try_send([&]() -> T&& { return std::move(value); });
  }

  /// Returns a future of the next value, or of an empty optional once the channel is closed and
  /// empty.
  ///
  /// The call itself does not wait. If the future is cancelled, or dropped before it is ready, a
  /// value that nobody takes from it goes back to the front of the channel.
  [[nodiscard]] future<std::optional<T>> receive() { return state::receive(state_); }

  /// Takes the next value if there is one now, and otherwise returns an empty optional.
  [[nodiscard]] std::optional<T> try_receive() { return state_->try_receive(); }

  /// Closes the channel, so that the sends that wait and all later ones fail with channel_closed.
  /// The values in the channel can still be received. Calling it again does nothing.
  void close() noexcept { state_->close(); }

  /// Whether close() has been called.
  [[nodiscard]] bool is_closed() const noexcept { return state_->is_closed(); }

  /// How many values are in the channel at this moment.
  [[nodiscard]] std::size_t size() const noexcept { return state_->size(); }

 private:
  std::shared_ptr<state> state_;
};

}  // namespace tine
