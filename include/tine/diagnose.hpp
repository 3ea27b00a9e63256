#pragma once

/// @file
/// tine::diagnose, which turns two readings of an executor's stats into the reasons why it is slow.

#include <string>
#include <string_view>
#include <vector>

#include <tine/detail/boundary.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/record_views.hpp>
#include <tine/executor_stats.hpp>

namespace tine {

/// The faults that tine::diagnose can report. docs/tuning.md gives the rule that detects each.
enum class finding_kind {
  blocked_workers,   ///< Work waits while threads sleep in tasks.
  tasks_too_fine,    ///< Tasks or forks are so short that scheduling is much of their cost.
  tasks_too_coarse,  ///< A few long tasks run while other workers have nothing to do.
  steal_contention,  ///< Workers steal all the time, and each steal brings little work.
  unfair_waits,      ///< New tasks start at once while older ones wait.
  overloaded,        ///< Tasks keep arriving faster than they can be run.
};

/// Returns the name of the enumerator `kind`, such as "blocked_workers".
TINE_API std::string_view to_string(finding_kind kind) noexcept;

/// One reason why an executor is slow, as tine::diagnose reports it.
struct TINE_BY_CONTAINER_MODE finding {
  /// One named measurement that a finding rests on.
  struct figure {
    /// What was measured. The name ends in `_seconds` for a duration, and in `_share` for a
    /// fraction from 0 to 1.
    std::string name;

    /// The measured value, in the unit that `name` implies.
    double value = 0;
  };

  /// Which fault was found.
  finding_kind kind = finding_kind::blocked_workers;

  /// The name of the executor that has the fault.
  std::string executor;

  /// Roughly what fraction of the executor's time the fault wastes, from 0 to 1.
  double severity = 0;

  /// The measurements that show the fault. docs/tuning.md lists them for each kind.
  std::vector<figure> figures;

  /// The figures as a sentence for people. Its wording may change between releases.
  std::string summary;

  /// What to try against the fault, as text for people. Its wording may change between releases.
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

/// Returns what slowed an executor between two readings of its executor::stats, worst first.
///
/// A fault that may cause an overload comes before finding_kind::overloaded. The result is empty
/// for a healthy or idle executor, and for readings less than 20 ms apart. Throws
/// std::invalid_argument if the readings differ in name or kind, or if `after` is the earlier one.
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
