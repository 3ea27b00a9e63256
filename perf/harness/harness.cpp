#include "harness/harness.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "harness/process.hpp"

namespace bench {

sample measure(const timed_work& work) {
  std::uint64_t check = 0;
  double seconds = 0;
  double cpu_seconds = 0;
  int runs = 0;
  for (; seconds < work.least_seconds; ++runs) {
    work.prepare();
    const double cpu_before = process_cpu_seconds();
    const auto start = clock::now();
    std::uint64_t result = work.run();
    seconds += seconds_since(start);
    cpu_seconds += process_cpu_seconds() - cpu_before;
    result += work.digest();
    if (runs > 0 && result != check) {
      throw std::runtime_error("two runs of the same work gave different results");
    }
    check = result;
  }
  const double units = runs * static_cast<double>(work.units);
  return {check, {{"seconds", seconds / units}, {"cpu_seconds", cpu_seconds / units}}};
}

sampler timed(timed_work work) {
  return [work = std::move(work)] { return measure(work); };
}

sampler timed_per_unit(std::size_t units, std::function<std::uint64_t()> run) {
  return timed({.run = std::move(run), .units = units});
}

double quantile(std::vector<double> values, double fraction) {
  std::sort(values.begin(), values.end());
  return values.at(static_cast<std::size_t>(fraction * static_cast<double>(values.size() - 1)));
}

}  // namespace bench
