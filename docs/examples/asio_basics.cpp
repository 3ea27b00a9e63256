// tine's executors under Boost.Asio. This program is C++17; the server shows coroutines.

#include <cassert>
#include <chrono>
#include <exception>
#include <string>
#include <utility>

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>

#include <tine/asio.hpp>
#include <tine/tine.hpp>

namespace {

namespace asio = boost::asio;

void post_to_a_tag() {
  tine::asio_context pool(tine::compute);
  auto strand = asio::make_strand(pool);
  int total = 0;
  for (int term = 1; term <= 100; ++term) {
    asio::post(strand, [&total, term] { total += term; });
  }
  pool.join();
  assert(total == 5050);
}

void await_a_future() {
  asio::io_context loop;
  std::string row;
  auto keep = [&](const std::exception_ptr& error, std::string result) {
    row = error ? "none" : std::move(result);
  };
  tine::future<std::string> reading = tine::submit(tine::io, [] { return std::string("a row"); });
  tine::async_get(std::move(reading), asio::bind_executor(loop, keep));
  loop.run();  // Returns once keep has run on this thread.
  assert(row == "a row");
}

void poll_from_a_tag() {
  asio::io_context loop;
  tine::asio_poller poller(tine::latency, loop);
  asio::steady_timer timer(poller.get_executor(), std::chrono::milliseconds(1));
  tine::executor* woke_on = nullptr;
  timer.async_wait([&](boost::system::error_code) { woke_on = tine::current_executor(); });
  poller.join();
  assert(woke_on == &tine::registry().get(tine::latency));
}

}  // namespace

int main() {
  post_to_a_tag();
  await_a_future();
  poll_from_a_tag();
}
