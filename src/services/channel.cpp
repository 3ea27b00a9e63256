#include <stdexcept>

#include <tine/detail/channel_state.hpp>
#include <tine/errors.hpp>

#include "diagnostics/error_from.hpp"
#include "text/formatted.hpp"

namespace tine::detail {

std::size_t checked_channel_capacity(std::ptrdiff_t capacity) {
  if (capacity < 1) {
    throw std::invalid_argument(
        formatted("tine: the capacity of a channel is %d, but must be at least 1", capacity));
  }
  return static_cast<std::size_t>(capacity);
}

std::exception_ptr channel_closed_error() noexcept {
  return error_from([] { return channel_closed("tine: the channel is closed"); });
}

}  // namespace tine::detail
