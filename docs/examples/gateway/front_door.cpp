#include "front_door.hpp"

#include <chrono>
#include <exception>
#include <iostream>
#include <utility>

namespace gateway {
namespace {

/// For one request to arrive, or one reply to go.
constexpr std::chrono::seconds client_patience{30};
constexpr std::chrono::milliseconds pause_after_failed_accept{50};

}  // namespace

front_door::front_door(network& sockets, std::uint16_t port, pages& served) : served_(served) {
  tcp::acceptor acceptor(sockets.context(), {asio::ip::address_v4::loopback(), port});
  address_ = acceptor.local_endpoint();
  conversations_.spawn(accept_all(std::move(acceptor)));
}

tine::task<> front_door::accept_all(tcp::acceptor acceptor) {
  while (!conversations_.is_cancelled()) {
    tcp::socket client(acceptor.get_executor());
    try {
      co_await acceptor.async_accept(client, tine::as_future.on(acceptor));
      conversations_.spawn(converse(std::move(client)));
      continue;
    } catch (const boost::system::system_error& error) {
      std::cerr << "gateway: cannot accept a connection: " << error.what() << '\n';
    }
    co_await tine::sleep_for(pause_after_failed_accept);
  }
}

tine::task<> front_door::converse(tcp::socket client) {
  try {
    client.set_option(tcp::no_delay(true));
    boost::beast::flat_buffer buffer;
    for (bool keeps_alive = true; keeps_alive;) {
      request asked;
      co_await tine::with_timeout(
          client_patience, http::async_read(client, buffer, asked, tine::as_future.on(client)));
      keeps_alive = co_await tine::uncancellable(reply_to(client, std::move(asked)));
    }
  } catch (const std::runtime_error&) {
    co_return;  // The client has left, is silent or talks nonsense, or the door is closing.
  }
}

/// Returns whether the connection stays open.
tine::task<bool> front_door::reply_to(tcp::socket& client, request asked) {
  ++accepted;
  const bool wants_more = asked.keep_alive();
  response reply = co_await served_.answer(std::move(asked));
  ++answered;
  reply.keep_alive(wants_more && !conversations_.is_cancelled());
  reply.prepare_payload();
  co_await tine::with_timeout(client_patience,
                              http::async_write(client, reply, tine::as_future.on(client)));
  co_return reply.keep_alive();
}

}  // namespace gateway
