#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "back_end.hpp"

namespace gateway {

struct page_settings {
  std::vector<std::string> tenants;
  std::uint16_t profiles_port = 0;
  std::uint16_t orders_port = 0;
  int limit = 0;    ///< Pages that are built at once.
  int backlog = 0;  ///< Requests of one tenant that may wait for that.
  int back_end_limit = 0;
  std::chrono::nanoseconds deadline{};
  std::chrono::nanoseconds hedge_after{};
};

/// Answers `GET /TENANT` with a page that is put together from two back ends.
class pages {
 public:
  /// Throws std::invalid_argument for a bad setting.
  pages(network& sockets, const page_settings& settings);

  /// Turns each failure into a status.
  tine::task<response> answer(request asked);

 private:
  tine::task<std::string> build_page(std::string tenant);
  tine::task<std::string> ask_again_after(std::chrono::nanoseconds delay, std::string path);

  page_settings settings_;
  back_end profiles_;  // Sometimes slow.
  back_end orders_;    // Sometimes fails.
  std::map<std::string, tine::task_queue, std::less<>> tenants_;
  tine::scope being_built_;  // Last, so that it waits for the pages while the rest still exists.
};

}  // namespace gateway
