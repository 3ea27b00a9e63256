#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>

#include "services/coroutines.hpp"
#include "support/process.hpp"

namespace tine::test {

using std::chrono_literals::operator""min;

/// A test that appends a letter to its argument for each thing that happens.
using story = std::function<void(std::string& events)>;

inline std::string tell(std::uint64_t seed, const story& told) {
  std::string events;
  const simulation world(seed);
  told(events);
  return events;
}

/// Each different way in which it goes, with a number of seeds.
inline std::set<std::string> outcomes_of(const story& told, std::uint64_t seeds = 100) {
  std::set<std::string> outcomes;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    outcomes.insert(tell(seed, told));
  }
  return outcomes;
}

inline auto adding(std::string& events, char letter) {
  return [&events, letter] { events += letter; };
}

}  // namespace tine::test
