// Runs a blocking call away from Asio's event loop, and handles its result back on the loop.

#include <exception>
#include <iostream>
#include <string>
#include <thread>

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/io_context.hpp>

#include <tine/asio.hpp>
#include <tine/tine.hpp>

namespace asio = boost::asio;

int main() {
  asio::io_context loop;
  const std::thread::id loop_thread = std::this_thread::get_id();
  bool answered_on_loop = false;

  const auto read_row = [] { return std::string("a row"); };  // Stands for a database call.
  const auto answer = [&](const std::exception_ptr& error, const std::string& row) {
    std::cout << "the handler got " << (error ? "an error" : row) << '\n';
    answered_on_loop = row == "a row" && std::this_thread::get_id() == loop_thread;
  };

  tine::async_submit(tine::io, read_row, asio::bind_executor(loop, answer));
  loop.run();  // Returns once answer has run on this thread.
  return answered_on_loop ? 0 : 1;
}
