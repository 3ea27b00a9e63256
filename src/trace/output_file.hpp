#pragma once

#include <filesystem>
#include <ios>
#include <iosfwd>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

namespace tine::detail {

inline constexpr std::string_view process_id_placeholder = "%p";

/// A file that is checked now and written later. It is not open in between, so no child process
/// inherits it, and a change of directory does not move it. Failures throw std::system_error.
class output_file {
 public:
  /// An empty `path` means that no file is wanted. `role` is what messages call it.
  output_file(const char* role, const std::string& path);

  /// Throws as the constructor would, as far as permissions tell. Returns the file's full path.
  static std::filesystem::path check_without_creating(const char* role, const std::string& path);

  [[nodiscard]] bool is_wanted() const noexcept { return !path_.empty(); }
  [[nodiscard]] bool is_same_as(const output_file& other) const;

  /// Replaces the contents, if the file is wanted.
  void write(absl::FunctionRef<void(std::ostream&)> contents) const;

 private:
  void open_and_write(std::ios::openmode mode,
                      absl::FunctionRef<void(std::ostream&)> contents) const;

  const char* role_;
  std::filesystem::path path_;
};

}  // namespace tine::detail
