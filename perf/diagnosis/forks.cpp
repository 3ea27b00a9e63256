// Workloads whose forks are too fine, and healthy ones that fork as well.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "diagnosis/workload.hpp"

namespace bench {
namespace {

using std::size_t;

void join_down_to(trial& run, size_t cutoff, double micros = 0.005) {
  join_halves(0, run.size(), cutoff,
              [&](size_t first, size_t last) { run.do_items(first, last, micros); });
}

void joins_to_the_leaves(trial& run) {
  tine::post(run.pool, [&] { join_down_to(run, run.is_remedied ? 4000 : 1); });
}

void tiny_joins_from_main(trial& run) { join_down_to(run, run.is_remedied ? 4000 : 1); }

void fork_quarters(trial& run, size_t first, size_t last, size_t cutoff, double micros) {
  if (last - first <= cutoff) {
    run.do_items(first, last, micros);
    return;
  }
  const size_t quarter = (last - first + 3) / 4;
  tine::task_group group;
  for (size_t from = first; from < last; from += quarter) {
    group.fork([&run, from, to = std::min(from + quarter, last), cutoff, micros] {
      fork_quarters(run, from, to, cutoff, micros);
    });
  }
  group.join();
}

void groups_to_the_leaves(trial& run) {
  tine::post(run.pool, fork_quarters, std::ref(run), 0, run.size(), run.is_remedied ? 4000 : 1,
             0.005);
}

void fork_batches(trial& run, size_t first, size_t last, size_t batch) {
  tine::task_group group;
  for (; first < last; first += batch) {
    group.fork([&run, first, batch] { run.do_items(first, first + batch, 0.02); });
  }
  group.join();
}

void rows_fork_their_cells(trial& run) {
  constexpr size_t width = 1000;
  for (size_t row = 0; row < run.size(); row += width) {
    tine::post(run.pool, fork_batches, std::ref(run), row, row + width, run.is_remedied ? 500 : 1);
  }
}

void child_per_item(trial& run) {
  tine::post(run.pool, fork_batches, std::ref(run), 0, run.size(), run.is_remedied ? 1000 : 1);
}

void child_per_item_from_main(trial& run) {
  fork_batches(run, 0, run.size(), run.is_remedied ? 1000 : 1);
}

void grain_of_one(trial& run) {
  loop_over(run, 0.005, run.is_remedied ? tine::grain() : tine::grain(1));
}

void joins_with_a_cutoff(trial& run) {
  tine::post(run.pool, [&] { join_down_to(run, 128, 0.02); });
}

void groups_with_a_cutoff(trial& run) {
  tine::post(run.pool, fork_quarters, std::ref(run), 0, run.size(), 256, 0.02);
}

void few_tiny_joins_in_each_task(trial& run) {
  post_each(run, run.pool, [&](size_t index) {
    join_halves(0, 32, 1, [](size_t /*first*/, size_t /*last*/) { trial::compute(0.005); });
    run.do_item(index, 50);
  });
}

void short_loops_in_a_loop(trial& run) {
  constexpr size_t width = 16;
  tine::parallel_for(0, run.size() / width, [&](size_t row) {
    tine::parallel_for(row * width, (row + 1) * width,
                       [&](size_t index) { run.do_item(index, 0.005); });
  });
}

void sums_and_scans(trial& /*run*/) {
  std::vector<std::uint64_t> values(500'000, 1);
  for (int round = 0; round < 200; ++round) {
    const std::uint64_t sum = tine::parallel_reduce(
        0, values.size(), std::uint64_t{0}, [&](size_t index) { return values[index]; },
        std::plus<>());
    tine::parallel_scan(values, values.begin(), sum, std::plus<>());
  }
}

void sorts_of_small_arrays(trial& run) {
  post_each(run, run.pool, [&](size_t index) {
    std::vector<std::uint32_t> values(2000);
    std::iota(values.begin(), values.end(), 0);
    tine::parallel_sort(values, std::greater<>());
    run.do_item(index, 0);
  });
}

void sort_of_words(trial& /*run*/) {
  std::vector<std::string> words(400'000);
  std::ranges::generate(words, [random = std::mt19937()]() mutable {
    return "a/common/" + std::to_string(random() % 100'000);
  });
  tine::parallel_sort(words);
}

}  // namespace

std::vector<workload> fork_workloads() {
  using enum tine::finding_kind;
  return {
      {"joins_to_the_leaves", tasks_too_fine, "a cutoff", 8'000'000, joins_to_the_leaves},
      {"tiny_joins_from_main", tasks_too_fine, "a cutoff", 8'000'000, tiny_joins_from_main,
       nullptr},
      {"groups_to_the_leaves", tasks_too_fine, "a cutoff", 4'000'000, groups_to_the_leaves},
      {"rows_fork_their_cells", tasks_too_fine, "batches", 1'000'000, rows_fork_their_cells},
      // Most of these children are stolen, one by one, which is the worse of its two faults.
      {"child_per_item", steal_contention, "batches", 500'000, child_per_item},
      {"child_per_item_from_main", tasks_too_fine, "batches", 250'000, child_per_item_from_main,
       nullptr},
      {"grain_of_one", tasks_too_fine, "no `grain`", 4'000'000, grain_of_one, nullptr},
      {"joins_with_a_cutoff", {}, "", 8'000'000, joins_with_a_cutoff},
      {"groups_with_a_cutoff", {}, "", 8'000'000, groups_with_a_cutoff},
      {"batches_from_main",
       {},
       "",
       3'000'000,
       [](trial& run) { fork_batches(run, 0, run.size(), 1000); },
       nullptr},
      {"few_tiny_joins_in_each_task", {}, "", 1200, few_tiny_joins_in_each_task},
      {"loop_of_tiny_items",
       {},
       "",
       24'000'000,
       [](trial& run) { loop_over(run, 0.005); },
       nullptr},
      {"short_loops_in_a_loop", {}, "", 6'400'000, short_loops_in_a_loop, nullptr},
      {"sums_and_scans", {}, "", 0, sums_and_scans, nullptr},
      {"sorts_of_small_arrays", {}, "", 5000, sorts_of_small_arrays},
      {"sort_of_words", {}, "", 0, sort_of_words, nullptr},
  };
}

}  // namespace bench
