#pragma once

// Text for messages. No std::string may cross into Abseil's compiled code, here or anywhere: tine
// can be built with the old string ABI beside an Abseil that has the new one.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

#include <absl/strings/str_format.h>

namespace tine::detail {

template <class T>
using format_argument = std::conditional_t<std::is_same_v<T, std::string>, absl::string_view, T>;

template <class... Args>
using format_for = absl::FormatSpec<format_argument<Args>...>;

/// As absl::StrFormat, but it throws std::bad_alloc. That one grows its string in a destructor, so
/// it ends the process when memory runs out.
template <class... Args>
std::string formatted(const format_for<Args...>& format, const Args&... args) {
  const auto print = [&](char* into, std::size_t room) {
    return absl::SNPrintF(into, room, format, static_cast<const format_argument<Args>&>(args)...);
  };
  std::string text(static_cast<std::size_t>(std::max(print(nullptr, 0), 0)), '\0');
  print(text.data(), text.size() + 1);
  return text;
}

/// `text` in double quotes, with quotes and control characters escaped.
std::string in_quotes(std::string_view text);

/// As a setting would give it, such as "250ms" or "10.5s".
std::string with_unit(std::chrono::nanoseconds duration);

/// `text` with `replacement` in place of each `pattern`, which must not be empty.
std::string replace_all(std::string text, std::string_view pattern, std::string_view replacement);

}  // namespace tine::detail
