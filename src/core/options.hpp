#pragma once

#include <tine/executor.hpp>
#include <tine/executor_options.hpp>

#include "core/settings.hpp"

namespace tine::detail {

/// Throws std::invalid_argument for an option that is out of range. `options` must have a name.
void check_options(executor_kind kind, const executor_options& options,
                   const option_sources& sources);

/// Checks `options` and fills in the defaults. Throws std::invalid_argument.
settings resolve_options(executor_kind kind, const executor_options& options,
                         const option_sources& sources = {});

/// Throws std::invalid_argument unless an executor with these settings can run that many threads.
void check_threads(const settings& config, int threads);

/// The settings of the scheduler that stands in for one with `real` in a simulation.
settings as_simulated(settings real);

}  // namespace tine::detail
