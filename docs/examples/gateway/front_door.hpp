#pragma once

#include <atomic>
#include <cstdint>

#include "network.hpp"
#include "pages.hpp"

namespace gateway {

/// Accepts connections on 127.0.0.1, and passes their requests on.
class front_door {
 public:
  front_door(network& sockets, std::uint16_t port, pages& served);

  [[nodiscard]] tcp::endpoint address() const noexcept { return address_; }

  /// Takes no more connections or requests. A request that has been read is still answered.
  void close() noexcept { conversations_.cancel(); }

  std::atomic<std::uint64_t> accepted{0};  ///< Requests that have been read.
  std::atomic<std::uint64_t> answered{0};  ///< Those for which a reply has been made.

 private:
  tine::task<> accept_all(tcp::acceptor acceptor);
  tine::task<> converse(tcp::socket client);
  tine::task<bool> reply_to(tcp::socket& client, request asked);

  pages& served_;
  tcp::endpoint address_;
  tine::scope conversations_;
};

}  // namespace gateway
