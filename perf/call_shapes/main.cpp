// Runs each shape of load by tine::async and by std::async, in turn and each in a new process.

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <future>
#include <iostream>
#include <latch>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <absl/flags/flag.h>
#include <absl/flags/parse.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_format.h>

#include <tine/tine.hpp>

#include "call_shapes/shapes.hpp"
#include "harness/harness.hpp"

ABSL_FLAG(int, rounds, 5, "samples of each side");
ABSL_FLAG(std::string, only, "", "run only the shapes whose names contain this");

namespace bench {
namespace {

constexpr double target_ratio = 1.3;

struct by_tine {
  auto operator()(auto call) const { return tine::async(std::launch::async, std::move(call)); }
  static void occupy_a_cpu(auto loop) { tine::post(loop); }
  static int peak_threads() { return tine::registry().get(tine::compute).stats().peak_threads; }
};

struct by_std {
  auto operator()(auto call) const {
    const int now = ++threads;
    for (int seen = peak; seen < now && !peak.compare_exchange_weak(seen, now);) {
    }
    return std::async(std::launch::async, [call] {
      const int result = call();
      --threads;
      return result;
    });
  }
  static void occupy_a_cpu(auto loop) { std::thread(loop).detach(); }
  static int peak_threads() { return peak; }

  static inline std::atomic<int> threads{0};
  static inline std::atomic<int> peak{0};
};

struct load {
  std::size_t shape;
  bool is_saturated;
  int callers;
};

struct outcome {
  double seconds;
  double threads;
  double mebibytes;
};

/// Leaves threads running, so the process must end afterwards.
template <class Async>
outcome run_load(const load& given) {
  const call_shape shape = call_shapes<Async>()[given.shape];
  const int cpus = tine::registry().get(tine::compute).stats().parallelism;
  static std::latch occupied(given.is_saturated ? cpus : 0);
  for (int cpu = 0; given.is_saturated && cpu < cpus; ++cpu) {
    Async::occupy_a_cpu([] {
      occupied.count_down();
      compute_for(std::chrono::hours(1));
    });
  }
  occupied.wait();
  std::atomic<int> ended{0};
  const clock::time_point start = clock::now();
  std::vector<std::jthread> callers(static_cast<std::size_t>(given.callers));
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] { ended += shape.run_one_caller(shape.calls / given.callers); });
  }
  callers.clear();
  const double seconds = seconds_since(start);
  if (ended != shape.calls) {
    std::_Exit(EXIT_FAILURE);
  }
  return {seconds, static_cast<double>(Async::peak_threads()), 0};
}

template <class Async>
outcome run_in_child(const load& given) {
  constexpr unsigned hang_seconds = 60;
  static auto* const shared = static_cast<outcome*>(
      mmap(nullptr, sizeof(outcome), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  const pid_t child = fork();
  if (child == 0) {
    alarm(hang_seconds);
    *shared = run_load<Async>(given);
    std::_Exit(EXIT_SUCCESS);
  }
  int status = -1;
  rusage used{};
  if (wait4(child, &status, 0, &used) != child || status != 0) {
    throw std::runtime_error("a sample hung, crashed or gave a wrong result");
  }
  return {shared->seconds, shared->threads, static_cast<double>(used.ru_maxrss) / 1024};
}

double median_of(const std::vector<outcome>& samples, double outcome::*metric) {
  std::vector<double> values(samples.size());
  std::ranges::transform(samples, values.begin(), [&](const outcome& one) { return one.*metric; });
  return quantile(values, 0.5);
}

/// Prints a row, and returns the median of its rounds' ratios.
double compare(const load& given, const std::string& name) {
  std::vector<outcome> ours;
  std::vector<outcome> theirs;
  std::vector<double> ratios;
  for (int round = 0; round < std::max(absl::GetFlag(FLAGS_rounds), 1); ++round) {
    ours.push_back(run_in_child<by_tine>(given));
    theirs.push_back(run_in_child<by_std>(given));
    ratios.push_back(ours.back().seconds / theirs.back().seconds);
  }
  const double ratio = quantile(ratios, 0.5);
  std::cout
      << absl::StrFormat(
             "| %s | %s | %d | %.2f (%.2f to %.2f)%s | %.1f, %.1f | %.0f, %.0f | %.1f, %.1f |\n",
             name, given.is_saturated ? "saturated" : "idle", given.callers, ratio,
             std::ranges::min(ratios), std::ranges::max(ratios),
             ratio > target_ratio ? ", missed" : "", 1e3 * median_of(ours, &outcome::seconds),
             1e3 * median_of(theirs, &outcome::seconds), median_of(ours, &outcome::threads),
             median_of(theirs, &outcome::threads), median_of(ours, &outcome::mebibytes),
             median_of(theirs, &outcome::mebibytes))
      << std::flush;
  return ratio;
}

void sweep() {
  const std::string only =
      absl::AsciiStrToLower(absl::StripAsciiWhitespace(absl::GetFlag(FLAGS_only)));
  std::cout << "The ratio is tine's time over std::async's. Pairs are tine, then std::async.\n\n"
            << "| Calls | Pool | Callers | Ratio | Time, ms | Peak threads | Peak MiB |\n"
            << "|---|---|---|---|---|---|---|\n";
  const std::vector<call_shape> shapes = call_shapes<by_std>();
  std::vector<double> ratios;
  for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
    if (!absl::StrContains(shapes[shape].name, only)) {
      continue;
    }
    for (const bool is_saturated : {false, true}) {
      for (const int callers : {1, 8, 64}) {
        ratios.push_back(compare({shape, is_saturated, callers}, shapes[shape].name));
      }
    }
  }
  if (ratios.empty()) {
    throw std::invalid_argument("--only=" + only + " is in the name of no shape");
  }
  std::cout << absl::StrFormat(
      "\nThe worst ratio is %.2f. %d of %d rows are within %.1f.\n", std::ranges::max(ratios),
      std::ranges::count_if(ratios, [](double ratio) { return ratio <= target_ratio; }),
      ratios.size(), target_ratio);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  absl::ParseCommandLine(argc, argv);
  bench::sweep();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
