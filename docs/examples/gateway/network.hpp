#pragma once

#include <thread>
#include <utility>  // Before Asio, because Boost 1.74 uses it without including it.

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include <tine/asio.hpp>
#include <tine/tine.hpp>

namespace gateway {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using request = http::request<http::empty_body>;
using response = http::response<http::string_body>;

/// The thread that waits for sockets. It is not one of tine's, so a drain does not wait for it.
class network {
 public:
  network() {
    thread_ = std::jthread([this] { context_.run(); });
  }

  asio::io_context& context() noexcept { return context_; }

 private:
  asio::io_context context_;
  std::jthread thread_;
  // After the thread, so that it goes first and lets the thread end.
  asio::executor_work_guard<asio::io_context::executor_type> work_{context_.get_executor()};
};

}  // namespace gateway
