#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <tine/executor_options.hpp>
#include <tine/tag.hpp>

#include "core/options.hpp"

// Each function that reads a variable throws std::invalid_argument, naming it, for a bad value.

namespace tine::detail {

/// The settings that `options` give under the tag `name`, once its variables have overridden them.
settings resolve_for_tag(const tag& name, executor_kind kind, executor_options options);

/// Every variable that could configure `name`.
std::vector<std::string> variables_of(const tag& name);

/// TINE_ASYNC.
bool read_async_uses_std();

/// Readies the heavy fence as TINE_MEMBARRIER says. False if there is none.
bool prepare_to_hide_forks();

/// TINE_EXIT_TIMEOUT.
std::optional<std::chrono::nanoseconds> read_exit_timeout();

/// TINE_TRACE_EVENTS.
std::optional<std::size_t> read_trace_events();

/// TINE_DUMP_SIGNAL: a signal that a handler can catch and return from.
std::optional<int> read_dump_signal();

/// TINE_SEED.
std::optional<std::uint64_t> read_seed();

}  // namespace tine::detail
