#pragma once

#include <algorithm>
#include <cstddef>
#include <string>

#include <absl/strings/str_format.h>

namespace tine::detail {

/// As absl::StrFormat, but it throws std::bad_alloc. That one grows its string in a destructor, so
/// it ends the process when memory runs out.
template <class... Args>
std::string formatted(const absl::FormatSpec<Args...>& format, const Args&... args) {
  const int length = absl::SNPrintF(nullptr, 0, format, args...);
  std::string text(static_cast<std::size_t>(std::max(length, 0)), '\0');
  absl::SNPrintF(text.data(), text.size() + 1, format, args...);
  return text;
}

}  // namespace tine::detail
