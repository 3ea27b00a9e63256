// Uses Asio's timers beside tine's. It is built with Asio settings of its own.

#include <chrono>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

#include <tine/asio/poller.hpp>
#include <tine/timers.hpp>

#include "require.hpp"

int main() {
  const std::chrono::milliseconds delay(1);
  boost::asio::io_context loop;
  tine::asio_poller poller(tine::latency, loop);
  boost::asio::steady_timer timer(poller.get_executor(), delay);
  bool has_fired = false;
  timer.async_wait([&](boost::system::error_code error) { has_fired = !error; });
  poller.join();
  require(has_fired, "Asio's timer");
  require(tine::submit_after(tine::compute, delay, [] { return 7; }).get() == 7, "tine's timer");
}
