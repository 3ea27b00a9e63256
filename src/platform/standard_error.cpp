#include "platform/standard_error.hpp"

#include <cerrno>
#include <cstddef>
#include <cstdio>

#include <poll.h>
#include <unistd.h>

namespace tine::detail::platform {
namespace {

bool await_room_in_standard_error(int milliseconds) noexcept {
  pollfd asked{.fd = fileno(stderr), .events = POLLOUT, .revents = 0};
  return poll(&asked, 1, milliseconds) == 1 && (asked.revents & POLLOUT) != 0;
}

}  // namespace

bool standard_error_has_room() noexcept { return await_room_in_standard_error(0); }

void write_to_standard_error(std::string_view text) noexcept {
  constexpr int no_limit = -1;
  while (!text.empty()) {
    const ssize_t written = write(fileno(stderr), text.data(), text.size());
    if (written > 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR && (errno != EAGAIN || !await_room_in_standard_error(no_limit))) {
      return;
    }
  }
}

}  // namespace tine::detail::platform
