#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <tine/detail/boundary.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/record_views.hpp>
#include <tine/executor_stats.hpp>

namespace tine {

/// docs/tuning.md gives the rule for each.
enum class finding_kind {
  blocked_workers,   ///< Work waits while threads sleep in tasks.
  tasks_too_fine,    ///< Tasks or forks are so short that scheduling is much of their cost.
  tasks_too_coarse,  ///< A few long tasks run while other workers have nothing to do.
  steal_contention,  ///< Workers steal all the time, and each steal brings little work.
  unfair_waits,      ///< New tasks start at once while older ones wait.
  overloaded,        ///< Tasks keep arriving faster than they can be run.
};

/// The enumerator's name.
TINE_API std::string_view to_string(finding_kind kind) noexcept;

/// One reason why an executor is slow.
struct TINE_BY_CONTAINER_MODE finding {
  struct figure {
    std::string name;  ///< Ends in `_seconds` for a duration, and in `_share` for a part of 1.
    double value = 0;
  };

  finding_kind kind = finding_kind::blocked_workers;
  std::string executor;  ///< Its name.
  double severity = 0;   ///< From 0 to 1: a rough share of its time that the fault wastes.
  std::vector<figure> figures;
  std::string summary;  ///< The figures as a sentence. Its wording may change, as may the remedy's.
  std::string remedy;
};

namespace detail {

/// Refers to a finding, which must outlive it.
struct finding_view {
  finding_kind kind;
  const std::string& executor;
  double severity;
  array_view<finding::figure> figures;
  const std::string& summary;
  const std::string& remedy;
};

TINE_API void read_findings(const stats_view& earlier, const stats_view& later,
                            const receiver<finding_view>& receive);

}  // namespace detail

/// What slowed an executor between two of its stats(), worst first.
///
/// A fault that may cause an overload comes before `overloaded`. A healthy or idle executor gives
/// nothing, and nor do snapshots less than 20 ms apart. Throws std::invalid_argument if their names
/// or kinds differ, or `after` is the earlier.
inline std::vector<finding> diagnose(const executor_stats& before, const executor_stats& after) {
  std::vector<finding> findings;
  const auto keep = [&](const detail::finding_view& read) {
    findings.push_back({read.kind,
                        read.executor,
                        read.severity,
                        {read.figures.begin(), read.figures.end()},
                        read.summary,
                        read.remedy});
  };
  detail::read_findings(detail::stats_view(before), detail::stats_view(after), keep);
  return findings;
}

}  // namespace tine
