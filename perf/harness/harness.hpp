#pragma once

// What every C++ runner shares. perf/README.md describes the protocol that they speak.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace bench {

struct settings {
  std::size_t size;
  int threads;
};

struct sample {
  std::uint64_t check = 0;  ///< The work's result, which the driver compares with the serial one.
  std::map<std::string, double> metrics;
};

using sampler = std::function<sample()>;

/// Sets a work up, by its name.
using catalog = std::map<std::string, std::function<sampler(settings)>>;

/// Each runner defines these two.
catalog runner_catalog();
std::string runner_version();

struct timed_work {
  std::function<std::uint64_t()> run;
  std::function<void()> prepare = [] {};                     ///< Before each run, off the clock.
  std::function<std::uint64_t()> digest = [] { return 0; };  ///< After it; adds to its result.
  std::size_t units = 1;                                     ///< The steps or nodes in one run.
  double least_seconds = 0.03;                               ///< Of all the runs in one sample.
};

/// Repeats `work` for its `least_seconds`, and gives the mean `seconds` and `cpu_seconds` of one of
/// its units. Throws if two runs disagree.
sample measure(const timed_work& work);

sampler timed(timed_work work);

/// Times `run`, and reports the cost of one of the `units` that it works through.
sampler timed_per_unit(std::size_t units, std::function<std::uint64_t()> run);

using clock = std::chrono::steady_clock;

inline double seconds_since(clock::time_point start) {
  return std::chrono::duration<double>(clock::now() - start).count();
}

double quantile(std::vector<double> values, double fraction);

}  // namespace bench
