#pragma once

#include <mutex>
#include <string>

#include <tine/logging.hpp>

#include "text/formatted.hpp"

namespace tine::detail {

/// Queues a message for the log's own thread, or drops and counts it if too many are waiting. A
/// thread of the user's then waits as in flush_log(). The caller must hold none of tine's locks.
void write_log(severity level, std::string message);

/// Waits a short while for the messages so far to be written. It does not wait on one of tine's
/// threads, since others may depend on that, nor after a wait in vain until the log has caught up.
void flush_log() noexcept;

/// Waits on any thread, and for longer, but in vain only once.
void flush_log_for_exit() noexcept;

/// In the child of a fork(), with diagnostics_mutex() held.
void forget_log_of_parent() noexcept;

/// A message that cannot be formatted or written is dropped: there is nowhere left to report it.
template <class... Args>
void log(severity level, const format_for<Args...>& format, const Args&... args) noexcept {
  try {
    write_log(level, formatted(format, args...));
  } catch (...) {
    return;
  }
}

/// Guards the log and the exception handler. Held across fork().
std::mutex& diagnostics_mutex() noexcept;

}  // namespace tine::detail
