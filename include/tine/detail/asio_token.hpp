#pragma once

// How Asio starts an operation whose completion token is as_future.

#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>  // Before Asio, because Boost 1.74 uses it without including it.

#include <boost/asio/async_result.hpp>

#include <tine/detail/asio_cancellation.hpp>
#include <tine/detail/asio_operation.hpp>
#include <tine/future.hpp>

namespace tine {

struct as_future_t;

namespace detail {

template <class Object>
struct as_future_on {
  Object* object;
};

/// The handler for an operation that tells its executor, where a cancellation slot can be used.
#ifdef TINE_ASIO_HAS_SLOTS
template <class T, class Initiation,
          class = std::enable_if_t<boost::asio::execution::is_executor<
              decltype(std::declval<const Initiation&>().get_executor())>::value>>
auto handler_for(future_state<T>& relay, const Initiation& initiation, int /*preferred*/) {
  return make_stoppable_handler(relay, initiation.get_executor(), [] {});
}
#endif

template <class T, class Initiation>
auto handler_for(future_state<T>& relay, const Initiation& /*initiation*/, long /*otherwise*/) {
  return operation_handler(std::make_shared<plain_operation<T>>(relay));
}

}  // namespace detail

}  // namespace tine

template <class Result, class... Parameters>
class boost::asio::async_result<tine::as_future_t, Result(Parameters...)> {
  using value = typename tine::detail::operation_value<std::decay_t<Parameters>...>::type;

 public:
  using return_type = tine::future<value>;

  template <class Initiation, class... Args>
  static return_type initiate(Initiation&& initiation, const tine::as_future_t& /*token*/,
                              Args&&... args) {
    auto relay = tine::detail::make_operation_relay<value>();
    auto handler = tine::detail::handler_for(*relay, initiation, 0);
    std::forward<Initiation>(initiation)(std::move(handler), std::forward<Args>(args)...);
    return return_type(std::move(relay));
  }
};

template <class Object, class Result, class... Parameters>
class boost::asio::async_result<tine::detail::as_future_on<Object>, Result(Parameters...)> {
  using value = typename tine::detail::operation_value<std::decay_t<Parameters>...>::type;

 public:
  using return_type = tine::future<value>;

  template <class Initiation, class... Args>
  static return_type initiate(Initiation initiation, tine::detail::as_future_on<Object> token,
                              Args... args) {
    auto relay = tine::detail::make_operation_relay<value>();
    auto handler = tine::detail::make_stoppable_handler(
        *relay, token.object->get_executor(), [object = token.object] { object->cancel(); });
    const auto strand = handler.get_executor();
    strand.execute([start = std::move(initiation),
                    parts = std::make_tuple(std::move(handler), std::move(args)...)]() mutable {
      std::apply(std::move(start), std::move(parts));
    });
    return return_type(std::move(relay));
  }
};
