#pragma once

// The rules of diagnose(). docs/tuning.md states them, and perf/diagnosis measures how often they
// are right.

#include <optional>

#include <tine/diagnose.hpp>

#include "diagnostics/interval.hpp"

namespace tine::detail::diagnosis {

std::optional<finding> find_blocked_workers(const interval& seen);
std::optional<finding> find_tasks_too_fine(const interval& seen);
std::optional<finding> find_tasks_too_coarse(const interval& seen);
std::optional<finding> find_steal_contention(const interval& seen);
std::optional<finding> find_unfair_waits(const interval& seen);
std::optional<finding> find_overload(const interval& seen);

}  // namespace tine::detail::diagnosis
