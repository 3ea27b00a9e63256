// Groups and the parallel algorithms.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include <tine/tine.hpp>

namespace {

using digit_counts = std::array<int, 10>;

void add_counts(digit_counts& left, const digit_counts& right) {
  std::transform(left.begin(), left.end(), right.begin(), left.begin(), std::plus{});
}

bool loops_are_right() {
  std::vector<double> v{3, 9, 3, 9};
  const auto count = [](digit_counts& into, auto from, auto to) {
    std::for_each(from, to, [&](double digit) { ++into[static_cast<std::size_t>(digit)]; });
  };
  const digit_counts digits = tine::parallel_fold(v, digit_counts{}, count, add_counts);

  tine::per_thread<double> sums;
  tine::parallel_for(v, [&](double digit) { sums.local() += digit; });
  const double total = std::accumulate(sums.begin(), sums.end(), 0.0);

  tine::work_stealing_pool background;
  tine::run_on(background, [&] { tine::parallel_stable_sort(v); });
  tine::with_max_concurrency(2, [&] { tine::parallel_sort(v); });

  const auto first_nine = tine::parallel_find_if(v, [](double digit) { return digit == 9; });

  tine::cancel_source stop;  // Another thread may call stop.cancel().
  tine::parallel_for(
      v, [](double& digit) { digit += 1; }, stop.token());
  return digits[9] == 2 && total == 24 && first_nine == v.begin() + 2 && v[0] == 4;
}

bool flows_are_right() {
  std::atomic<int> visited{0};
  tine::parallel_walk({1}, [&](int node, tine::feeder<int>& more) {
    ++visited;
    if (node < 8) {
      more.add(2 * node);
      more.add(2 * node + 1);
    }
  });

  std::istringstream input("1\n2\n3\n");
  std::vector<int> kept;
  const auto read_line = [&] {
    std::string line;
    return std::getline(input, line) ? std::optional(line) : std::nullopt;
  };
  const auto parse = [](const std::string& line) { return std::stoi(line); };
  const auto keep = [&](int number) { kept.push_back(number); };
  tine::parallel_pipeline(16, tine::in_order_stage(tine::io, read_line),
                          tine::parallel_stage(parse), tine::in_order_stage(keep));

  std::string steps;
  tine::task_graph build;
  const auto compile = build.add("compile", [&] { steps += "compile "; });
  const auto link = build.add("link", [&] { steps += "link"; });
  build.add_edge(compile, link);
  build.run();
  return visited == 15 && kept == std::vector{1, 2, 3} && steps == "compile link";
}

}  // namespace

int main() {
  std::vector<std::vector<int>> shards(4, {3, 1, 2});
  tine::task_group group;
  for (std::vector<int>& shard : shards) {
    group.fork([&shard] { shard.push_back(0); });
  }
  group.join();

  std::vector<double> v(100'000, 4.5);
  const double sum = tine::parallel_reduce(v, 0.0, std::plus{}, tine::deterministic);

  const bool is_right = sum == 450'000 && shards[2].size() == 4;
  return is_right && loops_are_right() && flows_are_right() ? EXIT_SUCCESS : EXIT_FAILURE;
}
