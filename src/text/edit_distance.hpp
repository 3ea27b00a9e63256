#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

namespace tine::detail {

/// How many slips of the hand turn `typed` into `meant`. A slip adds, drops or changes a letter, or
/// swaps two neighbours.
inline std::size_t edit_distance(std::string_view typed, std::string_view meant) {
  // slips(i, j) is for the first i letters of `typed` and the first j of `meant`.
  std::vector<std::size_t> table((typed.size() + 1) * (meant.size() + 1));
  const auto slips = [&](std::size_t i, std::size_t j) -> std::size_t& {
    return table[i * (meant.size() + 1) + j];
  };
  for (std::size_t i = 0; i <= typed.size(); ++i) {
    for (std::size_t j = 0; j <= meant.size(); ++j) {
      if (i == 0 || j == 0) {
        slips(i, j) = i + j;
        continue;
      }
      const std::size_t change = typed[i - 1] == meant[j - 1] ? 0 : 1;
      slips(i, j) =
          std::min({slips(i - 1, j) + 1, slips(i, j - 1) + 1, slips(i - 1, j - 1) + change});
      if (i > 1 && j > 1 && typed[i - 1] == meant[j - 2] && typed[i - 2] == meant[j - 1]) {
        slips(i, j) = std::min(slips(i, j), slips(i - 2, j - 2) + 1);
      }
    }
  }
  return table.back();
}

}  // namespace tine::detail
