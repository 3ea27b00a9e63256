// Asks whether more cores would speed up a sort.

#include <algorithm>
#include <cassert>
#include <cstdio>
#include <random>
#include <vector>

#include <tine/tine.hpp>

int main() {
  std::vector<unsigned> values(200'000);
  std::generate(values.begin(), values.end(), std::minstd_rand());

  const tine::parallelism_profile profile =
      tine::profile_parallelism("sort", [&] { tine::parallel_sort(values); });
  std::printf("on 16 cores: %.1f to %.1f times as fast\n", profile.min_speedup(16),
              profile.max_speedup(16));

  assert(std::is_sorted(values.begin(), values.end()) && profile.forks > 0);
}
