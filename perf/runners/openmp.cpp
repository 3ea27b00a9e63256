#include <cstddef>
#include <cstdint>
#include <parallel/algorithm>
#include <string>

#include <omp.h>

#include "harness/process.hpp"
#include "programs/particles.hpp"
#include "programs/spatial_index.hpp"
#include "works/fork_join.hpp"
#include "works/loops.hpp"
#include "works/time_steps.hpp"

namespace bench {
namespace {

struct openmp_peer {
  explicit openmp_peer(int threads) {
    if (!is_default_count(threads)) {
      omp_set_num_threads(threads);
    }
  }

  static std::uint64_t enter(const auto& root) {
    std::uint64_t result = 0;
#pragma omp parallel
#pragma omp single
    result = root();
    return result;
  }

  static std::uint64_t add_both(const auto& left, const auto& right) {
    std::uint64_t second = 0;
#pragma omp task default(shared)
    second = right();
    const std::uint64_t first = left();
#pragma omp taskwait
    return first + second;
  }

  static void fork_each(std::size_t count, const auto& body) {
    for (std::size_t index = 1; index < count; ++index) {
#pragma omp task default(shared) firstprivate(index)
      body(index);
    }
    body(0);
#pragma omp taskwait
  }

  template <shape Shape>
  static void for_each(std::size_t count, const auto& body) {
    if constexpr (Shape == shape::skewed) {
#pragma omp parallel for schedule(dynamic, 256) firstprivate(body)
      for (std::size_t index = 0; index < count; ++index) {
        body(index);
      }
      return;
    }
#pragma omp parallel for schedule(static) firstprivate(body)
    for (std::size_t index = 0; index < count; ++index) {
      body(index);
    }
  }

  template <shape Shape>
  static std::uint64_t sum(std::size_t count, const auto& item) {
    std::uint64_t total = 0;
    if constexpr (Shape == shape::skewed) {
#pragma omp parallel for schedule(dynamic, 256) firstprivate(item) reduction(+ : total)
      for (std::size_t index = 0; index < count; ++index) {
        total += item(index);
      }
      return total;
    }
#pragma omp parallel for schedule(static) firstprivate(item) reduction(+ : total)
    for (std::size_t index = 0; index < count; ++index) {
      total += item(index);
    }
    return total;
  }

  /// OpenMP has no sort, but libstdc++ has one built on it.
  static void sort(auto& elements) { __gnu_parallel::sort(elements.begin(), elements.end()); }
};

}  // namespace

catalog runner_catalog() {
  catalog works;
  add_fork_join_works<openmp_peer>(works);
  add_loop_works<openmp_peer>(works);
  add_time_step_works<openmp_peer>(works);
  works["particles"] = particles<openmp_peer>;
  works["spatial_index"] = spatial_index<openmp_peer>;
  return works;
}

std::string runner_version() { return BENCH_OPENMP; }

}  // namespace bench
