#pragma once

// All that the library does with spdlog. It has a copy of its own, which the program cannot see.

#include <chrono>
#include <string>

#include <tine/logging.hpp>

namespace tine::detail {

/// "[2030-01-31 12:00:00.000] [tine] [warning] <message>", and a line break.
std::string as_log_line(severity level, std::chrono::system_clock::time_point time,
                        const std::string& message);

/// A log_writer for a logger of the very spdlog that tine was built with.
void write_through_private_spdlog(void* logger, severity level, const std::string& message);

}  // namespace tine::detail
