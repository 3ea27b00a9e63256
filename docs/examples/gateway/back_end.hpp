#pragma once

#include <cstdint>
#include <string>

#include "network.hpp"

namespace gateway {

/// A client for one HTTP service on 127.0.0.1, which never has more than `limit` calls open.
class back_end {
 public:
  back_end(network& sockets, std::uint16_t port, int limit);

  /// The body of the reply. Throws unless its status is 200.
  tine::task<std::string> get(std::string path);

 private:
  tine::task<tcp::socket> connect();

  network& sockets_;
  tcp::endpoint address_;
  tine::semaphore calls_;
  tine::channel<tcp::socket> idle_connections_;
};

}  // namespace gateway
