#include "back_end.hpp"

#include <optional>
#include <stdexcept>
#include <utility>

namespace gateway {

back_end::back_end(network& sockets, std::uint16_t port, int limit)
    : sockets_(sockets),
      address_(asio::ip::address_v4::loopback(), port),
      calls_(limit),
      idle_connections_(limit) {}

tine::task<tcp::socket> back_end::connect() {
  if (std::optional<tcp::socket> idle = idle_connections_.try_receive()) {
    co_return std::move(*idle);
  }
  tcp::socket fresh(sockets_.context());
  co_await fresh.async_connect(address_, tine::as_future.on(fresh));
  fresh.set_option(tcp::no_delay(true));
  co_return fresh;
}

// A cancellation throws from whichever line is waiting. That closes the socket and frees the
// permit.
tine::task<std::string> back_end::get(std::string path) {
  const tine::permit open_call = co_await calls_.acquire();
  tcp::socket socket = co_await connect();

  request asked(http::verb::get, path, 11);
  asked.set(http::field::host, "localhost");
  co_await http::async_write(socket, asked, tine::as_future.on(socket));
  boost::beast::flat_buffer buffer;
  response reply;
  co_await http::async_read(socket, buffer, reply, tine::as_future.on(socket));

  if (reply.keep_alive()) {
    static_cast<void>(idle_connections_.try_send(std::move(socket)));
  }
  if (reply.result() != http::status::ok) {
    throw std::runtime_error(path + " gave status " + std::to_string(reply.result_int()));
  }
  co_return std::move(reply.body());
}

}  // namespace gateway
