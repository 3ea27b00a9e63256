// The text that describe_settings() returns.

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <tine/settings.hpp>

#include "core/environment.hpp"
#include "core/unknown_variables.hpp"
#include "core/variable_table.hpp"
#include "registry/directory.hpp"
#include "registry/settings_check.hpp"
#include "scheduler/executor_access.hpp"
#include "text/formatted.hpp"

namespace tine::detail {
namespace {

std::string setting_line(const char* name, const std::string& value, const std::string& source) {
  return formatted("  %-18s %-15s %s\n", name, value, source);
}

const char* class_of(executor_kind kind) {
  if (kind == executor_kind::blocking) {
    return "blocking_executor";
  }
  return kind == executor_kind::stealing ? "work_stealing_pool" : "fifo_executor";
}

std::string origin_of(const option_row& row, const settings& config, const executor_options& code) {
  if (const auto found = config.sources.find(row.option); found != config.sources.end()) {
    return found->second;
  }
  return row.is_set_in(code) ? "code" : "default";
}

std::string describe_executor(const directory::tag_state& state) try {
  const settings config =
      state.in_force ? *state.in_force : resolve_for_tag(state.name, state.kind, state.options);
  std::string text = formatted("%s: %s\n", std::string(state.name.name()), class_of(state.kind));
  for (const option_row& row : option_rows()) {
    text += setting_line(row.option, row.show(config), origin_of(row, config, state.options));
  }
  if (state.current != nullptr) {
    const int now = executor_access::scheduler_of(*state.current).threads.count.parallelism();
    if (now != config.parallelism) {
      text += setting_line("threads now", std::to_string(now),
                           config.follows_quota ? "resize or the CPU quota" : "resize");
    }
  }
  return text;
} catch (const std::invalid_argument&) {
  return std::string(state.name.name()) + ": unusable because of a bad setting\n";
}

std::string describe_executors(const std::vector<directory::tag_state>& states) {
  std::string text;
  for (const directory::tag_state& state : states) {
    const auto first = std::ranges::find(states, state.current, &directory::tag_state::current);
    if (state.current != nullptr && first->name != state.name) {
      text += formatted("%s: the same executor as %s\n", std::string(state.name.name()),
                        std::string(first->name.name()));
    } else {
      text += describe_executor(state);
    }
  }
  return text;
}

std::string describe_process_variable(const process_row& row) try {
  return setting_line(row.name, row.read_and_show(),
                      variable::read(row.name) ? "environment" : "default");
} catch (const std::invalid_argument&) {
  return setting_line(row.name, "bad", "environment");
}

std::string titled_list(const char* title, const std::vector<std::string>& items) {
  std::string text = items.empty() ? "" : formatted("%s:\n", title);
  for (const std::string& item : items) {
    text += "  " + item + "\n";
  }
  return text;
}

}  // namespace

void read_settings_description(const receiver<std::string_view>& receive) {
  const std::vector<directory::tag_state> states = directory::snapshot();
  std::string text = describe_executors(states) + "process:\n";
  for (const process_row& row : process_rows()) {
    text += describe_process_variable(row);
  }
  const std::vector<tag> tags = tags_of(states);
  std::vector<std::string> ignored;
  for (const unknown_variable& unknown : find_unknown_variables(tags)) {
    ignored.push_back(explain(unknown, tags));
  }
  receive(text + titled_list("bad settings", find_bad_settings(states)) +
          titled_list("ignored variables", ignored));
}

}  // namespace tine::detail
