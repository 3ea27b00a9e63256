#pragma once

#include <chrono>
#include <string>
#include <vector>

#include <tine/executor_options.hpp>
#include <tine/tag.hpp>

#include "core/options.hpp"

// Each function that reads a variable throws std::invalid_argument, naming it, for a bad value.

namespace tine::detail {

/// Overrides `options` with the variables that are set for `name`, and says which those were.
option_sources apply_environment(const tag& name, executor_options& options);

/// Every variable that could configure `name`.
std::vector<std::string> variables_of(const tag& name);

/// TINE_ASYNC.
bool read_async_uses_std();

/// Readies the heavy fence as TINE_MEMBARRIER says. False if there is none.
bool prepare_to_hide_forks();

/// TINE_EXIT_TIMEOUT.
std::optional<std::chrono::nanoseconds> read_exit_timeout();

/// A variable that names a file, without the spaces around it. Empty if it is unset.
std::string read_path(const std::string& variable_name);

/// TINE_TRACE_EVENTS.
std::optional<std::size_t> read_trace_events();

}  // namespace tine::detail
