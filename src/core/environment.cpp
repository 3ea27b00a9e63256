#include "core/environment.hpp"

#include "core/variable_table.hpp"
#include "platform/heavy_fence.hpp"
#include "platform/scheduling.hpp"

namespace tine::detail {

settings resolve_for_tag(const tag& name, executor_kind kind, executor_options options) {
  if (options.name.empty()) {
    options.name = name.name();
  }
  option_sources sources;
  for (const option_row& row : option_rows()) {
    if (const std::optional<variable> set = row.read_for(name.name())) {
      row.apply(*set, options);
      sources[row.option] = set->name();
    }
  }
  settings resolved = resolve_options(kind, options, sources);
  if (name == latency && !options.time_slice) {
    resolved.time_slice = platform::scheduling::shortest_slice;
  }
  return resolved;
}

std::vector<std::string> variables_of(const tag& name) {
  std::vector<std::string> names;
  for (const option_row& row : option_rows()) {
    if (row.apply != nullptr) {
      names.push_back(row.variable_for(name.name()));
    }
  }
  return names;
}

bool read_async_uses_std() { return async_variable.read().value_or(false); }

bool prepare_to_hide_forks() {
  const std::optional<bool> chosen = membarrier_variable.read();
  return chosen.value_or(true) && platform::prepare_heavy_fence(chosen.has_value());
}

std::optional<std::chrono::nanoseconds> read_exit_timeout() { return exit_timeout_variable.read(); }

std::optional<std::size_t> read_trace_events() { return trace_events_variable.read(); }

std::optional<int> read_dump_signal() { return dump_signal_variable.read(); }

std::optional<std::uint64_t> read_seed() { return seed_variable.read(); }

}  // namespace tine::detail
