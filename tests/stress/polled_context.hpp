#pragma once

#include <atomic>
#include <utility>  // Before Asio, whose 1.74 release forgets it.

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include <tine/asio/poller.hpp>

#include "stress/program.hpp"
#include "support/waiting.hpp"

namespace tine::test {

/// An io_context that a venue's workers poll.
class polled_context {
 public:
  polled_context(const venue& host, bool has_faults)
      : runs_every_handler_(host.end == ending::none && !has_faults),
        poller_(*host.target, events_) {}

  ~polled_context() {
    if (runs_every_handler_) {
      std::atomic<bool> is_reached{false};  // The io_context starts its handlers in order.
      boost::asio::post(events_, [&] { is_reached = true; });
      wait_until([&] { return is_reached.load(); });
      poller_.join();
    }
  }

  /// If not, polling may end early, and the handlers that are left are destroyed.
  [[nodiscard]] bool runs_every_handler() const { return runs_every_handler_; }

  /// Through the reactor's queue, or as a task. Throws std::bad_alloc, or std::system_error.
  void post(chore handler, bool is_polled) {
    auto call = [handler = std::move(handler)] { handler(); };
    if (is_polled) {
      boost::asio::post(events_, std::move(call));
    } else {
      poller_.get_executor()
          .require(boost::asio::execution::blocking_t::never_t())
          .execute(std::move(call));
    }
  }

 private:
  const bool runs_every_handler_;
  boost::asio::io_context events_;
  asio_poller poller_;
};

}  // namespace tine::test
