#include "trace/output_file.hpp"

#include <cerrno>
#include <fstream>
#include <locale>
#include <system_error>

#include "diagnostics/log.hpp"
#include "platform/file_access.hpp"
#include "platform/process.hpp"

namespace tine::detail {
namespace {

std::filesystem::path full_path_of(const std::string& path) {
  const std::string process = std::to_string(platform::process_id());
  return std::filesystem::absolute(replace_all(path, process_id_placeholder, process));
}

[[noreturn]] void throw_unwritable(std::error_code cause, const char* role,
                                   const std::filesystem::path& path) {
  throw std::system_error(
      cause, "tine: cannot write the " + std::string(role) + " to " + in_quotes(path.string()));
}

}  // namespace

output_file::output_file(const char* role, const std::string& path) : role_(role) {
  if (!path.empty()) {
    path_ = full_path_of(path);
    open_and_write(std::ios::app, [](std::ostream& /*out*/) {});
  }
}

std::filesystem::path output_file::check_without_creating(const char* role,
                                                          const std::string& path) {
  if (path.empty()) {
    return {};
  }
  const std::filesystem::path full = full_path_of(path);
  if (const std::error_code cause = platform::obstacle_to_writing(full)) {
    throw_unwritable(cause, role, full);
  }
  return full.lexically_normal();
}

bool output_file::is_same_as(const output_file& other) const {
  std::error_code incomparable;
  return std::filesystem::equivalent(path_, other.path_, incomparable);
}

void output_file::write(absl::FunctionRef<void(std::ostream&)> contents) const {
  if (is_wanted()) {
    open_and_write(std::ios::trunc, contents);
  }
}

void output_file::open_and_write(std::ios::openmode mode,
                                 absl::FunctionRef<void(std::ostream&)> contents) const {
  std::ofstream out(path_, mode);
  if (out) {
    out.imbue(std::locale::classic());
    contents(out);
    out.close();
  }
  if (!out) {
    throw_unwritable({errno, std::generic_category()}, role_, path_);
  }
}

}  // namespace tine::detail
