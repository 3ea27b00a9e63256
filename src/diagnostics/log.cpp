#include "diagnostics/log.hpp"

#include <memory>
#include <utility>

#include <absl/strings/escaping.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <tine/logging.hpp>

#include "diagnostics/immortal.hpp"

namespace tine {
namespace {

constinit std::mutex mutex;
constinit detail::immortal<std::shared_ptr<spdlog::logger>> users_logger;

}  // namespace

void set_logger(std::shared_ptr<spdlog::logger> logger) {
  const std::lock_guard lock(mutex);
  users_logger->swap(logger);
}

namespace detail {

void write_log(severity level, const std::string& message) {
  std::shared_ptr<spdlog::logger> logger;
  {
    const std::lock_guard lock(mutex);
    logger = *users_logger;
  }
  if (logger == nullptr) {
    // One for each message: it then shares no lock that fork() could strand, and needs no static
    // object that exit could have destroyed.
    logger =
        std::make_shared<spdlog::logger>("tine", std::make_shared<spdlog::sinks::stderr_sink_st>());
  }
  logger->log(level == severity::error ? spdlog::level::err : spdlog::level::warn,
              spdlog::string_view_t(message));
}

std::string in_quotes(std::string_view text) {
  return '"' + absl::Utf8SafeCEscape(std::string(text)) + '"';
}

std::mutex& diagnostics_mutex() noexcept { return mutex; }

}  // namespace detail
}  // namespace tine
