#include "trace/output_file.hpp"

#include <cerrno>
#include <fstream>
#include <locale>
#include <system_error>

#include "diagnostics/log.hpp"
#include "platform/process.hpp"

namespace tine::detail {

output_file::output_file(const char* role, const std::string& path) : role_(role) {
  if (!path.empty()) {
    const std::string process = std::to_string(platform::process_id());
    path_ = std::filesystem::absolute(replace_all(path, process_id_placeholder, process));
    open_and_write(std::ios::app, [](std::ostream& /*out*/) {});
  }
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
    const std::error_code cause(errno, std::generic_category());
    throw std::system_error(
        cause, "tine: cannot write the " + std::string(role_) + " to " + in_quotes(path_.string()));
  }
}

}  // namespace tine::detail
