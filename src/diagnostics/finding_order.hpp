#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <tine/diagnose.hpp>

namespace tine::detail {

/// Keeps `findings` ordered with the most severe first, and equals in their order of arrival.
inline void insert_by_severity(std::vector<finding>& findings, finding found) {
  const auto first_milder =
      std::find_if(findings.begin(), findings.end(),
                   [&](const finding& each) { return each.severity < found.severity; });
  findings.insert(first_milder, std::move(found));
}

}  // namespace tine::detail
