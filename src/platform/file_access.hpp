#pragma once

#include <filesystem>
#include <system_error>

namespace tine::detail::platform {

/// Why the file at the absolute `path` could be neither written nor created, or no error. It opens
/// nothing, so it leaves no file behind and does not wait for the reader of a pipe.
std::error_code obstacle_to_writing(const std::filesystem::path& path);

}  // namespace tine::detail::platform
