#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "runners/tine_peer.hpp"
#include "works/switching.hpp"

namespace bench {
namespace {

struct switching_peer : tine_peer {
  using tine_peer::tine_peer;

  static byte_counts histogram(const std::vector<std::uint8_t>& bytes) {
    return tine::parallel_fold(bytes.data(), bytes.data() + bytes.size(), byte_counts{},
                               count_bytes, add_counts);
  }

  static void for_tiles(std::size_t side, const auto& body) {
    tine::parallel_for_chunks(std::array{1, 1}, std::array{side - 1, side - 1},
                              [&](auto from, auto to) { body(from[0], to[0], from[1], to[1]); });
  }

  static void walk(std::size_t root, const auto& visit) {
    tine::parallel_walk({root}, [&](std::size_t item, tine::feeder<std::size_t>& more) {
      visit(item, [&](std::size_t next) { more.add(next); });
    });
  }

  static void sort(auto& elements) { tine::parallel_sort(elements); }
  static void stable_sort(auto& elements) { tine::parallel_stable_sort(elements); }

  static void pipeline(std::size_t limit, auto read, auto parse, auto write) {
    tine::parallel_pipeline(limit, tine::in_order_stage(read), tine::parallel_stage(parse),
                            tine::in_order_stage(write));
  }

  static auto make_graph(std::size_t tasks, const edge_list& edges, auto body) {
    const auto graph = std::make_shared<tine::task_graph>();
    std::vector<tine::task_graph::node> nodes;
    nodes.reserve(tasks);
    for (std::size_t task = 0; task < tasks; ++task) {
      nodes.push_back(graph->add([body, task] { body(task); }));
    }
    for (const auto& [before, after] : edges) {
      graph->add_edge(nodes[before], nodes[after]);
    }
    return [graph] { graph->run(); };
  }
};

/// The cost of one per_thread::local() on the calling thread.
sampler local_values(settings given) {
  return timed_per_unit(given.size, [given] {
    tine::per_thread<std::uint64_t> sums;
    for (std::size_t index = 0; index < given.size; ++index) {
      sums.local() += index;
    }
    return *sums.begin();
  });
}

}  // namespace

catalog runner_catalog() {
  catalog works;
  add_switching_works<switching_peer>(works);
  add_graph_works<switching_peer>(works);
  works["local_value"] = local_values;
  return works;
}

std::string runner_version() { return BENCH_TINE; }

}  // namespace bench
