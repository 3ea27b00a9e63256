// Tests a timeout of 30 seconds without waiting for it.

#include <chrono>
#include <iostream>
#include <string>

#include <tine/tine.hpp>

using namespace std::chrono_literals;

namespace {

// The code under test. It knows nothing of the simulation.
std::string fetch_or_apologise() {
  const auto ask_slow_server = [] {
    return tine::sleep_for(5min).then([] { return std::string("page"); });
  };
  try {
    return tine::with_timeout(30s, ask_slow_server()).get();
  } catch (const tine::timed_out&) {
    return "sorry";
  }
}

}  // namespace

int main() {
  const tine::simulation world;
  const std::string answer = fetch_or_apologise();
  std::cout << answer << ", after " << world.elapsed() / 1s << " virtual seconds\n";
  return answer == "sorry" && world.elapsed() == 30s ? 0 : 1;
}
