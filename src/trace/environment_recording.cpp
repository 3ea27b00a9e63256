#include "trace/environment_recording.hpp"

#include <atomic>
#include <exception>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/strip.h>

#include <tine/recording.hpp>

#include "core/environment.hpp"
#include "core/variable_table.hpp"
#include "diagnostics/log.hpp"
#include "sync/per_process.hpp"
#include "trace/output_file.hpp"

namespace tine::detail {
namespace {

struct environment_recording {
  std::mutex mutex;
  bool is_decided = false;
  std::unique_ptr<recording> running;
};

constinit per_process<environment_recording> from_environment;

/// Stays set in the child of a fork(), which must not write over its parent's files.
constinit std::atomic<bool> paths_are_taken{false};

using complaints = std::vector<std::string>;

void complain(complaints& all, const std::string& prefix, const std::exception& error) {
  all.push_back(prefix + std::string(absl::StripPrefix(error.what(), "tine: ")));
}

/// Empty if the variable is unset or its file cannot be had, which leaves the other unaffected.
std::string usable_path(const process_variable<std::string>& source, const char* role,
                        complaints& all) try {
  std::string path = source.read().value_or("");
  if (paths_are_taken && path.find(process_id_placeholder) == std::string::npos) {
    return {};
  }
  const output_file checked(role, path);
  return path;
} catch (const std::system_error& error) {
  complain(all, source.name + std::string(" is ignored: "), error);
  return {};
}

std::unique_ptr<recording> start_as_asked(complaints& all) try {
  recording_options options;
  options.trace_path = usable_path(trace_variable, "trace", all);
  options.report_path = usable_path(report_variable, "report", all);
  if (options.trace_path.empty() && options.report_path.empty()) {
    return nullptr;
  }
  try {
    options.max_events = read_trace_events().value_or(options.max_events);
  } catch (const std::invalid_argument& error) {
    complain(all, "using the default, since ", error);
  }
  paths_are_taken = true;
  return std::make_unique<recording>(options);
} catch (const std::exception& error) {
  complain(all, "TINE_TRACE and TINE_REPORT are ignored: ", error);
  return nullptr;
}

}  // namespace

std::vector<std::string> problems_with_recording_paths() {
  complaints all;
  const auto checked_path = [&](const process_variable<std::string>& source, const char* role) {
    const std::string path = source.read().value_or("");
    try {
      return output_file::check_without_creating(role, path);
    } catch (const std::system_error& error) {
      complain(all, formatted("tine: %s: ", source.name), error);
      return std::filesystem::path();
    }
  };
  const std::filesystem::path trace = checked_path(trace_variable, "trace");
  if (checked_path(report_variable, "report") == trace && !trace.empty()) {
    all.push_back(
        formatted("tine: %s and %s name the same file", trace_variable.name, report_variable.name));
  }
  return all;
}

void start_environment_recording() noexcept try {
  environment_recording& state = from_environment.get();
  complaints all;
  {
    const std::lock_guard lock(state.mutex);
    if (!std::exchange(state.is_decided, true)) {
      state.running = start_as_asked(all);
    }
  }
  for (const std::string& complaint : all) {
    log(severity::warning, "%s", complaint);
  }
} catch (const std::bad_alloc&) {
  return;  // The program goes on unrecorded.
}

void finish_environment_recording() noexcept {
  if (environment_recording* state = from_environment.find()) {
    std::unique_ptr<recording> ending;  // Writes and logs after the mutex is released.
    const std::lock_guard lock(state->mutex);
    state->is_decided = true;
    ending = std::move(state->running);
  }
}

}  // namespace tine::detail
