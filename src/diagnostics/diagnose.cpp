// Applies the rules of diagnose() to two snapshots, and ranks what they find.

#include <algorithm>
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

/// Whether the fault takes enough from what an executor can do to be why it falls behind.
bool may_cause_overload(const finding& found) {
  return found.severity >= notable_share && (found.kind == finding_kind::blocked_workers ||
                                             found.kind == finding_kind::tasks_too_fine ||
                                             found.kind == finding_kind::steal_contention);
}

/// Makes an overload no more severe than any of its likely causes, so that it follows them in this
/// list and in the report's.
void insert_after_its_causes(std::vector<finding>& findings, finding overload) {
  bool has_cause = false;
  for (const finding& found : findings) {
    if (may_cause_overload(found)) {
      overload.severity = std::min(overload.severity, found.severity);
      has_cause = true;
    }
  }
  if (has_cause) {
    overload.remedy.insert(0, "Fix this executor's earlier findings first, which may be enough. ");
  }
  insert_by_severity(findings, std::move(overload));
}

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
  if (std::optional<finding> overload = find_overload(seen)) {
    insert_after_its_causes(findings, std::move(*overload));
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
      return "unfair_waits";
    case finding_kind::overloaded:
      break;
  }
  return "overloaded";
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
