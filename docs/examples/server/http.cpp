// Connections, requests and the orderly stop. It is the same for every backend.

#include "http.hpp"

#include <atomic>
#include <chrono>
#include <csignal>
#include <exception>
#include <iostream>
#include <memory>
#include <set>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include <tine/errors.hpp>

namespace server {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;
using asio::ip::tcp;
using request = http::request<http::empty_body>;
using response = http::response<http::string_body>;
using connection = std::shared_ptr<beast::tcp_stream>;

constexpr std::chrono::seconds client_patience{
    30};  // For one request to arrive, or one reply to go.
constexpr std::chrono::milliseconds pause_after_failed_accept{50};

/// Each connection has a strand, and so does the listener.
class listener {
 public:
  listener(backend& threads, std::uint16_t port)
      : threads_(threads),
        strand_(asio::make_strand(threads.network())),
        acceptor_(strand_, {asio::ip::address_v4::loopback(), port}),
        signals_(strand_, SIGTERM, SIGINT) {}

  void run() {
    std::cout << "listening on http://" << acceptor_.local_endpoint() << std::endl;
    signals_.async_wait([this](beast::error_code /*error*/, int /*signal*/) { stop(); });
    asio::co_spawn(strand_, accept_all(), asio::detached);
    threads_.run();
    std::cout << "received " << received_ << ", refused " << refused_ << ", finished " << finished_
              << std::endl;
  }

 private:
  asio::awaitable<void> accept_all() {
    while (!is_stopping_) {
      const asio::any_io_executor home = asio::make_strand(threads_.network());
      const auto client = std::make_shared<beast::tcp_stream>(home);
      beast::error_code error;
      co_await acceptor_.async_accept(client->socket(),
                                      asio::redirect_error(asio::use_awaitable, error));
      if (!error) {
        start(client, home);
      } else if (!is_stopping_) {
        std::cerr << "server: cannot accept a connection: " << error.message() << '\n';
        asio::steady_timer pause(strand_, pause_after_failed_accept);
        co_await pause.async_wait(asio::use_awaitable);
      }
    }
    for (const connection& client : connections_) {
      // What has arrived can still be read, and then the stream ends.
      asio::post(client->get_executor(), [client] {
        beast::error_code already_gone;
        static_cast<void>(client->socket().shutdown(tcp::socket::shutdown_receive, already_gone));
      });
    }
  }

  void stop() {
    is_stopping_ = true;
    acceptor_.close();
  }

  void start(const connection& client, const asio::any_io_executor& home) {
    connections_.insert(client);
    // An exception is the client's leaving, silence or nonsense, and ends its connection only.
    asio::co_spawn(home, converse(*client), [this, client](const std::exception_ptr& /*cause*/) {
      client->close();
      asio::post(strand_, [this, client] { connections_.erase(client); });
    });
  }

  asio::awaitable<void> converse(beast::tcp_stream& client) {
    client.socket().set_option(tcp::no_delay(true));
    beast::flat_buffer buffer;
    for (bool keeps_alive = true; keeps_alive;) {
      request asked;
      client.expires_after(client_patience);
      co_await http::async_read(client, buffer, asked, asio::use_awaitable);

      response reply(http::status::ok, asked.version());
      co_await fill(asked, reply);
      keeps_alive = asked.keep_alive() && !is_stopping_;
      reply.keep_alive(keeps_alive);
      reply.prepare_payload();
      client.expires_after(client_patience);
      co_await http::async_write(client, reply, asio::use_awaitable);
    }
  }

  asio::awaitable<void> fill(const request& asked, response& reply) {
    const std::optional<route> wanted = find_route({asked.target().data(), asked.target().size()});
    if (!wanted) {
      reply.result(http::status::not_found);
      co_return;
    }
    if (asked.method() != http::verb::get) {
      reply.result(http::status::method_not_allowed);
      reply.set(http::field::allow, "GET");
      co_return;
    }
    ++received_;
    try {
      reply.body() = co_await threads_.answer(*wanted);
      if (wanted->content_type != nullptr) {
        reply.set(http::field::content_type, wanted->content_type);
      }
      ++finished_;
    } catch (const tine::rejected_execution&) {
      reply.result(http::status::service_unavailable);
      reply.set(http::field::retry_after, "1");
      ++refused_;
    } catch (const std::exception& error) {
      std::cerr << "server: " << error.what() << '\n';
      reply.result(http::status::internal_server_error);
    }
  }

  backend& threads_;
  asio::any_io_executor strand_;
  tcp::acceptor acceptor_;
  asio::signal_set signals_;
  std::set<connection> connections_;
  std::atomic<bool> is_stopping_{false};
  std::atomic<std::uint64_t> received_{0};
  std::atomic<std::uint64_t> refused_{0};
  std::atomic<std::uint64_t> finished_{0};
};

}  // namespace

void serve(backend& threads, std::uint16_t port) { listener(threads, port).run(); }

}  // namespace server
