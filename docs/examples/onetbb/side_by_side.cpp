// The constructs of the manual's page for users of oneTBB and OpenMP, in each library. The program
// fails if any two forms of one construct give different results.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <omp.h>

#include <oneapi/tbb/blocked_range2d.h>
#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_for_each.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/parallel_reduce.h>
#include <oneapi/tbb/parallel_scan.h>
#include <oneapi/tbb/parallel_sort.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <tine/tine.hpp>

namespace {

constexpr int height = 30;
constexpr int width = 200;

using numbers = std::vector<int>;
using counts = std::array<int, 10>;
using grid = std::array<std::array<int, width>, height>;

void paint(grid& cells, int x, int y) {
  cells[static_cast<std::size_t>(y)][static_cast<std::size_t>(x)] += x * y;
}

void count_digits(counts& into, numbers::const_iterator from, numbers::const_iterator to) {
  std::for_each(from, to, [&](int number) { ++into[static_cast<std::size_t>(number % 10)]; });
}

counts added(counts left, const counts& right) {
  std::transform(left.begin(), left.end(), right.begin(), left.begin(), std::plus{});
  return left;
}

std::string spell(int number) { return std::to_string(number) + ' '; }

auto loop_onetbb(const numbers& in) {
  numbers out(in.size());
  tbb::parallel_for(std::size_t{0}, in.size(), [&](std::size_t i) { out[i] = 2 * in[i]; });
  return out;
}

auto loop_openmp(const numbers& in) {
  numbers out(in.size());
#pragma omp parallel for
  for (std::size_t i = 0; i < in.size(); ++i) {
    out[i] = 2 * in[i];
  }
  return out;
}

auto loop_tine(const numbers& in) {
  numbers out(in.size());
  tine::parallel_for(0, in.size(), [&](std::size_t i) { out[i] = 2 * in[i]; });
  return out;
}

auto chunks_onetbb(const numbers& in) {
  numbers out = in;
  tbb::parallel_for(tbb::blocked_range(out.begin(), out.end()),
                    [](const auto& part) { std::fill(part.begin(), part.end(), 7); });
  return out;
}

auto chunks_tine(const numbers& in) {
  numbers out = in;
  tine::parallel_for_chunks(out, [](auto from, auto to) { std::fill(from, to, 7); });
  return out;
}

auto tiles_onetbb(const numbers& /*in*/) {
  grid cells{};
  tbb::parallel_for(tbb::blocked_range2d(0, height, 0, width), [&](const auto& tile) {
    for (int y = tile.rows().begin(); y < tile.rows().end(); ++y) {
      for (int x = tile.cols().begin(); x < tile.cols().end(); ++x) {
        paint(cells, x, y);
      }
    }
  });
  return cells;
}

auto tiles_openmp(const numbers& /*in*/) {
  grid cells{};
#pragma omp parallel for collapse(2)
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      paint(cells, x, y);
    }
  }
  return cells;
}

auto tiles_tine(const numbers& /*in*/) {
  grid cells{};
  tine::parallel_for_chunks(std::array{0, 0}, std::array{height, width}, [&](auto from, auto to) {
    for (int y = from[0]; y < to[0]; ++y) {
      for (int x = from[1]; x < to[1]; ++x) {
        paint(cells, x, y);
      }
    }
  });
  return cells;
}

auto sum_onetbb(const numbers& in) {
  int sum = 0;
  sum = tbb::parallel_reduce(
      tbb::blocked_range(in.begin(), in.end()), 0,
      [](const auto& part, int so_far) { return std::reduce(part.begin(), part.end(), so_far); },
      std::plus{});
  return sum;
}

auto sum_openmp(const numbers& in) {
  int sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (const int number : in) {
    sum += number;
  }
  return sum;
}

auto sum_tine(const numbers& in) {
  int sum = 0;
  sum = tine::parallel_reduce(in, 0, std::plus{});
  return sum;
}

auto histogram_onetbb(const numbers& in) {
  counts total{};
  total = tbb::parallel_reduce(
      tbb::blocked_range(in.begin(), in.end()), counts{},
      [](const auto& part, counts so_far) {
        count_digits(so_far, part.begin(), part.end());
        return so_far;
      },
      added);
  return total;
}

auto histogram_tine(const numbers& in) {
  counts total{};
  total = tine::parallel_fold(in, counts{}, count_digits, added);
  return total;
}

auto locals_onetbb(const numbers& in) {
  int odd = 0;
  tbb::enumerable_thread_specific<int> found;
  tbb::parallel_for_each(in, [&](int number) { found.local() += number % 2; });
  odd = std::accumulate(found.begin(), found.end(), 0);
  return odd;
}

auto locals_tine(const numbers& in) {
  int odd = 0;
  tine::per_thread<int> found;
  tine::parallel_for(in, [&](int number) { found.local() += number % 2; });
  odd = std::accumulate(found.begin(), found.end(), 0);
  return odd;
}

auto cap_onetbb(const numbers& /*in*/) {
  int threads = 0;
  threads = tbb::task_arena(1).execute([] { return tbb::this_task_arena::max_concurrency(); });
  return threads;
}

auto cap_openmp(const numbers& /*in*/) {
  int threads = 0;
#pragma omp parallel num_threads(1)
  threads = omp_get_num_threads();
  return threads;
}

auto cap_tine(const numbers& /*in*/) {
  int threads = 0;
  threads = tine::with_max_concurrency(1, [] { return tine::max_concurrency(); });
  return threads;
}

auto pool_onetbb(const numbers& in) {
  numbers out = in;
  tbb::task_arena background;
  background.execute([&] { tbb::parallel_sort(out); });
  return out;
}

auto pool_tine(const numbers& in) {
  numbers out = in;
  tine::work_stealing_pool background;
  tine::run_on(background, [&] { tine::parallel_sort(out); });
  return out;
}

auto search_onetbb(const numbers& in) {
  bool has_nine = false;
  tbb::task_group_context search;
  tbb::parallel_for_each(
      in,
      [&](int number) {
        if (number == 9) {
          search.cancel_group_execution();
        }
      },
      search);
  has_nine = search.is_group_execution_cancelled();
  return has_nine;
}

auto search_tine(const numbers& in) {
  bool has_nine = false;
  has_nine = tine::parallel_any_of(in, [](int number) { return number == 9; });
  return has_nine;
}

auto walk_onetbb(const numbers& /*in*/) {
  std::atomic<int> sum{0};
  const std::array roots{1};
  tbb::parallel_for_each(roots, [&](int node, tbb::feeder<int>& more) {
    sum += node;
    if (node < 500) {
      more.add(2 * node);
      more.add(2 * node + 1);
    }
  });
  return sum.load();
}

auto walk_tine(const numbers& /*in*/) {
  std::atomic<int> sum{0};
  tine::parallel_walk({1}, [&](int node, tine::feeder<int>& more) {
    sum += node;
    if (node < 500) {
      more.add(2 * node);
      more.add(2 * node + 1);
    }
  });
  return sum.load();
}

auto scan_onetbb(const numbers& in) {
  numbers out(in.size());
  tbb::parallel_scan(
      tbb::blocked_range<std::size_t>(0, in.size()), 0,
      [&](const auto& part, int sum, bool is_final) {
        for (std::size_t i = part.begin(); i < part.end(); ++i) {
          sum += in[i];
          if (is_final) {
            out[i] = sum;
          }
        }
        return sum;
      },
      std::plus{});
  return out;
}

auto scan_tine(const numbers& in) {
  numbers out(in.size());
  tine::parallel_scan(in, out.begin(), 0, std::plus{});
  return out;
}

auto tasks_onetbb(const numbers& /*in*/) {
  std::array<int, 2> out{};
  tbb::task_group group;
  group.run([&] { out[0] = 1; });
  group.run([&] { out[1] = 2; });
  group.wait();
  return out;
}

auto tasks_openmp(const numbers& /*in*/) {
  std::array<int, 2> out{};
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    out[0] = 1;
#pragma omp task
    out[1] = 2;
  }
  return out;
}

auto tasks_tine(const numbers& /*in*/) {
  std::array<int, 2> out{};
  tine::task_group group;
  group.fork([&] { out[0] = 1; });
  group.fork([&] { out[1] = 2; });
  group.join();
  return out;
}

auto pipeline_onetbb(const numbers& in) {
  std::size_t next = 0;
  std::string text;
  const auto write = [&](const std::string& word) { text += word; };
  const auto read = [&](tbb::flow_control& flow) {
    if (next == in.size()) {
      flow.stop();
      return 0;
    }
    return in[next++];
  };
  tbb::parallel_pipeline(
      8, tbb::make_filter<void, int>(tbb::filter_mode::serial_in_order, read) &
             tbb::make_filter<int, std::string>(tbb::filter_mode::parallel, &spell) &
             tbb::make_filter<std::string, void>(tbb::filter_mode::serial_in_order, write));
  return text;
}

auto pipeline_tine(const numbers& in) {
  std::size_t next = 0;
  std::string text;
  const auto write = [&](const std::string& word) { text += word; };
  const auto read = [&] { return next < in.size() ? std::optional(in[next++]) : std::nullopt; };
  tine::parallel_pipeline(8, tine::in_order_stage(tine::io, read), tine::parallel_stage(spell),
                          tine::in_order_stage(write));
  return text;
}

auto graph_onetbb(const numbers& /*in*/) {
  std::string steps;
  using message = tbb::flow::continue_msg;
  tbb::flow::graph graph;
  tbb::flow::continue_node<message> compile(graph, [&](message) { steps += 'c'; });
  tbb::flow::continue_node<message> link(graph, [&](message) { steps += 'l'; });
  tbb::flow::make_edge(compile, link);
  compile.try_put({});
  graph.wait_for_all();
  return steps;
}

auto graph_openmp(const numbers& /*in*/) {
  std::string steps;
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(out : steps)
    steps += 'c';
#pragma omp task depend(inout : steps)
    steps += 'l';
  }
  return steps;
}

auto graph_tine(const numbers& /*in*/) {
  std::string steps;
  tine::task_graph graph;
  const auto compile = graph.add("compile", [&] { steps += 'c'; });
  const auto link = graph.add("link", [&] { steps += 'l'; });
  graph.add_edge(compile, link);
  graph.run();
  return steps;
}

template <class... Others>
bool agree(const char* name, const numbers& in, auto with_tine, Others... others) {
  const bool is_same = ((with_tine(in) == others(in)) && ...);
  if (!is_same) {
    std::cerr << "the forms of \"" << name << "\" differ\n";
  }
  return is_same;
}

}  // namespace

int main() {
  numbers in(5'000);
  std::generate(in.begin(), in.end(), [last = 1]() mutable { return last = last * 17 % 1'009; });
  const std::array results{agree("loop", in, loop_tine, loop_onetbb, loop_openmp),
                           agree("chunks", in, chunks_tine, chunks_onetbb),
                           agree("tiles", in, tiles_tine, tiles_onetbb, tiles_openmp),
                           agree("sum", in, sum_tine, sum_onetbb, sum_openmp),
                           agree("histogram", in, histogram_tine, histogram_onetbb),
                           agree("locals", in, locals_tine, locals_onetbb),
                           agree("cap", in, cap_tine, cap_onetbb, cap_openmp),
                           agree("pool", in, pool_tine, pool_onetbb),
                           agree("search", in, search_tine, search_onetbb),
                           agree("walk", in, walk_tine, walk_onetbb),
                           agree("scan", in, scan_tine, scan_onetbb),
                           agree("tasks", in, tasks_tine, tasks_onetbb, tasks_openmp),
                           agree("pipeline", in, pipeline_tine, pipeline_onetbb),
                           agree("graph", in, graph_tine, graph_onetbb, graph_openmp)};
  return std::count(results.begin(), results.end(), false) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
