#include "registry/settings_check.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <absl/functional/function_ref.h>
#include <absl/strings/strip.h>

#include <tine/settings.hpp>

#include "core/options.hpp"
#include "core/unknown_variables.hpp"
#include "core/variable_table.hpp"
#include "text/formatted.hpp"
#include "trace/environment_recording.hpp"

namespace tine::detail {
namespace {

class bad_settings {
 public:
  void add(absl::string_view message) {
    std::string cause(absl::StripPrefix(message, "tine: "));
    if (std::ranges::count(causes_, cause) == 0) {
      causes_.push_back(std::move(cause));
    }
  }

  /// Adds what `check` throws.
  bool passes(absl::FunctionRef<void()> check) try {
    check();
    return true;
  } catch (const std::invalid_argument& error) {
    add(error.what());
    return false;
  }

  [[nodiscard]] const std::vector<std::string>& causes() const noexcept { return causes_; }

 private:
  std::vector<std::string> causes_;
};

/// Tries each variable alone, so that one bad value hides no other, and then the good ones together
/// with the options from code.
void check_tag(const tag& name, executor_kind kind, executor_options together, bad_settings& bad) {
  if (together.name.empty()) {
    together.name = name.name();
  }
  option_sources sources;
  for (const option_row& row : option_rows()) {
    const std::optional<variable> set = row.read_for(name.name());
    const auto check_alone = [&] {
      executor_options alone;
      alone.name = together.name;
      row.apply(*set, alone);
      check_options(kind, alone, {{row.option, set->name()}});
    };
    if (set && bad.passes(check_alone)) {
      row.apply(*set, together);
      sources[row.option] = set->name();
    }
  }
  bad.passes([&] { resolve_options(kind, together, sources); });
}

}  // namespace

std::vector<tag> tags_of(std::span<const directory::tag_state> states) {
  std::vector<tag> names;
  for (const directory::tag_state& state : states) {
    names.push_back(state.name);
  }
  return names;
}

std::vector<std::string> find_bad_settings(std::span<const directory::tag_state> states) {
  bad_settings bad;
  for (const directory::tag_state& state : states) {
    check_tag(state.name, state.kind, state.options, bad);
  }
  for (const unknown_variable& unknown : find_unknown_variables(tags_of(states))) {
    if (unknown.missing_tag) {
      // Its kind is not known yet, and this one allows whatever another does.
      check_tag(*unknown.missing_tag, executor_kind::blocking, {}, bad);
    }
  }
  for (const process_row& row : process_rows()) {
    bad.passes([&] { row.read_and_show(); });
  }
  for (const std::string& problem : problems_with_recording_paths()) {
    bad.add(problem);
  }
  return bad.causes();
}

}  // namespace tine::detail

void tine::check_settings() {
  const std::vector<std::string> causes = detail::find_bad_settings(detail::directory::snapshot());
  if (causes.empty()) {
    return;
  }
  std::string message =
      detail::formatted("tine: %d bad setting%s:", causes.size(), causes.size() == 1 ? "" : "s");
  for (const std::string& cause : causes) {
    message += "\n  " + cause;
  }
  throw std::invalid_argument(message);
}
