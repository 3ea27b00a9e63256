#pragma once

#include <string>
#include <vector>

// The recording that TINE_TRACE and TINE_REPORT ask for. Its failures are logged.

namespace tine::detail {

/// Only a process's first call does anything. The caller must hold none of tine's locks.
void start_environment_recording() noexcept;

/// Writes the files. No recording starts afterwards.
void finish_environment_recording() noexcept;

/// Why TINE_TRACE or TINE_REPORT would be ignored. It starts nothing and creates no file.
std::vector<std::string> problems_with_recording_paths();

}  // namespace tine::detail
