// Applies the rules of diagnose() to two snapshots, and ranks what they find.

#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include <tine/diagnose.hpp>

#include "diagnostics/finding_order.hpp"
#include "diagnostics/log.hpp"
#include "diagnostics/rules.hpp"
#include "text/formatted.hpp"

namespace tine {
namespace detail::diagnosis {
namespace {

constexpr double shortest_interval = 0.02;  // A guess.

std::vector<finding> apply_rules(const interval& seen) {
  std::vector<finding> findings;
  if (seen.length < shortest_interval) {
    return findings;
  }
  for (const auto rule : {find_blocked_workers, find_steal_contention, find_tasks_too_fine,
                          find_tasks_too_coarse, find_unfair_waits}) {
    if (std::optional<finding> found = rule(seen)) {
      insert_by_severity(findings, std::move(*found));
    }
  }
  return findings;
}

}  // namespace
}  // namespace detail::diagnosis

std::string_view to_string(finding_kind kind) noexcept {
  switch (kind) {
    case finding_kind::blocked_workers:
      return "blocked_workers";
    case finding_kind::tasks_too_fine:
      return "tasks_too_fine";
    case finding_kind::tasks_too_coarse:
      return "tasks_too_coarse";
    case finding_kind::steal_contention:
      return "steal_contention";
    case finding_kind::unfair_waits:
      break;
  }
  return "unfair_waits";
}

void detail::read_findings(const stats_view& earlier, const stats_view& later,
                           const receiver<finding_view>& receive) {
  const executor_stats before = earlier.copy();
  const executor_stats after = later.copy();
  if (before.name != after.name || before.kind != after.kind) {
    throw std::invalid_argument(
        formatted("tine: diagnose needs two snapshots of one executor, but got %s and %s",
                  detail::in_quotes(before.name), detail::in_quotes(after.name)));
  }
  if (after.taken_at < before.taken_at) {
    throw std::invalid_argument("tine: diagnose needs the earlier snapshot first");
  }
  for (const finding& each : diagnosis::apply_rules({before, after})) {
    receive({each.kind, each.executor, each.severity, each.figures, each.summary, each.remedy});
  }
}

}  // namespace tine
