#pragma once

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

/// The stats() of every executor in the registry, each labelled with its tag. docs/tuning.md lists
/// the metrics. Give it to a prometheus::Exposer, or serialise what Collect() returns.
class TINE_API prometheus_collector final : public ::prometheus::Collectable {
 public:
  /// Thread-safe, and starts no thread. Throws as registry().stats() does.
  [[nodiscard]] std::vector<::prometheus::MetricFamily> Collect() const override;
};

}  // namespace tine
