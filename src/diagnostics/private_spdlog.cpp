// spdlog and fmt from their headers alone, under other names. A program may have any other version
// of either, and the linker or the loader would mix functions that have the same name.

#include "diagnostics/private_spdlog.hpp"

#undef SPDLOG_COMPILED_LIB
#undef SPDLOG_SHARED_LIB
#undef FMT_SHARED
#ifndef FMT_HEADER_ONLY
#define FMT_HEADER_ONLY 1
#endif
// NOLINTBEGIN(readability-identifier-naming): they rename namespaces
#define spdlog tine_private_log
#define fmt tine_private_format
// NOLINTEND(readability-identifier-naming)

#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>

namespace tine::detail {
namespace {

spdlog::level::level_enum level_for(severity level) noexcept {
  return level == severity::error ? spdlog::level::err : spdlog::level::warn;
}

}  // namespace

std::string as_log_line(severity level, std::chrono::system_clock::time_point time,
                        const std::string& message) {
  spdlog::memory_buf_t line;
  spdlog::pattern_formatter().format({time, {}, "tine", level_for(level), message}, line);
  return {line.data(), line.size()};
}

// The logger's class has another name in the program, and the same layout.
void write_through_private_spdlog(void* logger, severity level, const std::string& message) {
  auto& typed = *static_cast<spdlog::logger*>(logger);
  typed.log(level_for(level), spdlog::string_view_t(message));
  typed.flush();
}

}  // namespace tine::detail
