#pragma once

#include <mutex>
#include <string>

#include <absl/strings/str_format.h>

#include "diagnostics/formatted.hpp"

namespace tine::detail {

enum class severity { warning, error };

/// Calls the user's logger, so the caller must hold none of tine's locks.
void write_log(severity level, const std::string& message);

/// A message that cannot be formatted or written is dropped: there is nowhere left to report it.
template <class... Args>
void log(severity level, const absl::FormatSpec<Args...>& format, const Args&... args) noexcept {
  try {
    write_log(level, formatted(format, args...));
  } catch (...) {
    return;
  }
}

/// `text` in double quotes, with quotes and control characters escaped.
std::string in_quotes(std::string_view text);

/// Guards the logger and the exception handler. Held across fork().
std::mutex& diagnostics_mutex() noexcept;

}  // namespace tine::detail
