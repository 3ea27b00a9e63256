#pragma once

/// @file
/// tine::set_logger, which sends tine's messages to your spdlog logger.

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include <tine/detail/compiler.hpp>

/// @cond
namespace spdlog {
class logger;
}
/// @endcond

namespace tine {
namespace detail {

enum class severity { warning, error };

using log_writer = void (*)(void* logger, severity level, const std::string& message);

/// Without `write`, the logger is taken to be of the spdlog that tine was built with.
TINE_API void set_log_target(std::shared_ptr<void> logger, log_writer write);

/// Compiled in the program, so that it uses the program's own spdlog.
template <class Logger>
void write_through(void* logger, severity level, const std::string& message) {
  auto& typed = *static_cast<Logger*>(logger);
  level == severity::error ? typed.error(message) : typed.warn(message);
  typed.flush();  // The message may be about a hang, from which the program never exits.
}

template <class Logger, std::size_t = sizeof(Logger)>
constexpr log_writer writer_for(int /*preferred*/) {
  return &write_through<Logger>;
}

/// For a caller that has only declared spdlog::logger.
template <class Logger>
constexpr log_writer writer_for(long /*otherwise*/) {
  return nullptr;
}

}  // namespace detail

/// Sends tine's warnings and errors to `logger`, a thread-safe spdlog::logger, which a thread of
/// tine's own then calls, and flushes after each message.
///
/// Null restores the default, which writes to standard error. The call waits for earlier messages
/// to reach the old logger, but only for a bounded time, in case that is stuck. Any version of
/// spdlog will do if the caller has included its header; otherwise it must be the version that tine
/// was built with.
template <class Logger = spdlog::logger, detail::log_writer Write = detail::writer_for<Logger>(0)>
void set_logger(std::enable_if_t<true, std::shared_ptr<Logger>> logger) {
  detail::set_log_target(std::move(logger), Write);
}

/// Restores the default, which writes tine's warnings to standard error.
inline void set_logger(std::nullptr_t /*none*/) { detail::set_log_target(nullptr, nullptr); }

}  // namespace tine
