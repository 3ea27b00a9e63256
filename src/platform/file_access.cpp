#include "platform/file_access.hpp"

#include <cerrno>

#include <unistd.h>

namespace tine::detail::platform {

std::error_code obstacle_to_writing(const std::filesystem::path& path) {
  if (std::error_code unknown; std::filesystem::is_directory(path, unknown)) {
    return std::make_error_code(std::errc::is_a_directory);
  }
  const std::filesystem::path folder = path.parent_path();
  const bool is_writable = access(path.c_str(), W_OK) == 0 ||
                           (errno == ENOENT && access(folder.c_str(), W_OK | X_OK) == 0);
  return is_writable ? std::error_code() : std::error_code(errno, std::generic_category());
}

}  // namespace tine::detail::platform
