#pragma once

/// @file
/// tine::prometheus_collector, which exports the executors' stats. Link `tine::prometheus` to use
/// it.

#include <vector>

#include <prometheus/collectable.h>
#include <prometheus/metric_family.h>

#include <tine/detail/compiler.hpp>

// prometheus-cpp's own interface passes containers.
#if defined(TINE_BUILT_WITH_DEBUG_CONTAINERS) && \
    TINE_BUILT_WITH_DEBUG_CONTAINERS != defined(_GLIBCXX_DEBUG)
#error \
    "_GLIBCXX_DEBUG changes prometheus-cpp's ABI: build it, tine and the program with the same flag"
#endif

namespace tine {

/// Exports the executor_stats of every registered executor as Prometheus metrics, each labelled
/// with its tag.
///
/// Give it to a `prometheus::Exposer`, or serialise what Collect() returns. docs/tuning.md lists
/// the metrics.
class TINE_API prometheus_collector final : public ::prometheus::Collectable {
 public:
  /// Reads the stats of every registered executor, and returns them as metrics. It is thread-safe,
  /// and starts no thread. Throws std::invalid_argument if a tag has a bad environment variable.
  [[nodiscard]] std::vector<::prometheus::MetricFamily> Collect() const override;
};

}  // namespace tine
