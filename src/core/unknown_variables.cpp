#include "core/unknown_variables.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <new>
#include <stdexcept>
#include <string_view>

#include <absl/strings/ascii.h>

#include "core/environment.hpp"
#include "core/name_hints.hpp"
#include "core/variable_table.hpp"
#include "diagnostics/log.hpp"
#include "platform/process.hpp"
#include "text/edit_distance.hpp"

namespace tine::detail {
namespace {

constexpr std::array tags_at_start{compute, latency, io};

/// A name that holds one of these, counting its end as an underscore, is not meant for the library.
constexpr auto marks_of_other_readers = std::to_array<std::string_view>(
    {// What Kubernetes and Docker's links set for a service whose name is or begins with "tine".
     "_SERVICE_HOST_", "_PORT_",
     // What people set to find or fetch a package.
     "TINE_DIR_", "TINE_ROOT_", "TINE_VERSION_",
     // The options of tine's build, and the variables of its tests.
     "TINE_BUILD_", "TINE_CONDA_PEERS_", "TINE_FETCH_DEPENDENCIES_", "TINE_FULL_COUNTS_",
     "TINE_INSTALL_", "TINE_PRECOMPILE_HEADERS_", "TINE_STRESS_", "TINE_TEST_",
     "TINE_WARNINGS_AS_ERRORS_"});

bool is_for_another_reader(std::string name) {
  std::ranges::transform(name, name.begin(), absl::ascii_toupper);
  name += '_';
  return std::ranges::any_of(marks_of_other_readers, [&](std::string_view mark) {
    return name.find(mark) != std::string::npos;
  });
}

bool is_read_for(const tag& reader, const std::string& name) {
  return std::ranges::count(variables_of(reader), name) > 0;
}

/// The shortest one: TINE_DB_MAX_THREADS is for "db", though "db_max" would read it too.
std::optional<tag> tag_that_would_read(const std::string& name) try {
  const std::size_t start = std::string_view(variable_prefix).size();
  for (std::size_t end = name.find('_', start); end != std::string::npos;
       end = name.find('_', end + 1)) {
    const tag candidate(std::string_view(name).substr(start, end - start));
    if (is_read_for(candidate, name)) {
      return candidate;
    }
  }
  return std::nullopt;
} catch (const std::invalid_argument&) {
  return std::nullopt;  // No tag is spelt so.
}

/// True if no tag could read it, or if it spells a built-in tag's option with one slip at most.
/// That is no sign of a slip in a short tag such as "io2", nor in a longer form such as "compute2".
bool looks_misspelt(const unknown_variable& unknown) {
  if (!unknown.missing_tag) {
    return true;
  }
  constexpr std::size_t longest_short_tag = 4;  // A guess.
  const std::string_view missing = unknown.missing_tag->name();
  const auto is_meant_for = [&](const tag& built_in) {
    const auto is_within_one_slip = [&](const option_row& row) {
      return edit_distance(unknown.name, row.variable_for(built_in.name())) <= 1;
    };
    return missing.substr(0, missing.size() - 1) != built_in.name() &&
           std::ranges::any_of(option_rows(), is_within_one_slip);
  };
  return missing.size() > longest_short_tag && std::ranges::any_of(tags_at_start, is_meant_for);
}

}  // namespace

std::vector<unknown_variable> find_unknown_variables(std::span<const tag> tags) {
  std::vector<std::string> names = platform::environment_names(variable_prefix);
  std::ranges::sort(names);
  std::vector<unknown_variable> unknown;
  for (const std::string& name : names) {
    const bool is_read =
        std::ranges::count(process_rows(), name, &process_row::name) > 0 ||
        std::ranges::any_of(tags, [&](const tag& known) { return is_read_for(known, name); });
    if (is_read || !variable::read(name)) {
      continue;
    }
    const std::optional<tag> missing_tag = tag_that_would_read(name);
    if (missing_tag || !is_for_another_reader(name)) {
      unknown.push_back({name, missing_tag});
    }
  }
  return unknown;
}

std::string explain(const unknown_variable& unknown, std::span<const tag> tags) {
  const std::string cause = unknown.missing_tag ? "unless the program adds the tag " +
                                                      in_quotes(unknown.missing_tag->name())
                                                : "because tine has no such variable";
  const std::string hint = hint_for_variable(unknown.name, tags);
  return formatted("%s is ignored %s%s%s", in_quotes(unknown.name), cause, hint.empty() ? "" : "; ",
                   hint);
}

void warn_of_misspelt_variables() noexcept try {
  static constinit std::atomic<bool> has_warned{false};
  if (has_warned.exchange(true, std::memory_order_relaxed)) {  // It hands over no data.
    return;
  }
  for (const unknown_variable& unknown : find_unknown_variables(tags_at_start)) {
    if (looks_misspelt(unknown)) {
      log(severity::warning, "%s", explain(unknown, tags_at_start));
    }
  }
} catch (const std::bad_alloc&) {
  return;  // The warning is dropped.
}

void warn_of_variables_without_a_tag(std::span<const tag> tags) {
  for (const unknown_variable& unknown : find_unknown_variables(tags)) {
    if (!looks_misspelt(unknown)) {
      log(severity::warning, "%s", explain(unknown, tags));
    }
  }
}

}  // namespace tine::detail
