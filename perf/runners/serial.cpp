// Every work on the calling thread: the baseline, and the source of the expected results.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "programs/fan_out.hpp"
#include "programs/particles.hpp"
#include "programs/spatial_index.hpp"
#include "works/fork_join.hpp"
#include "works/loops.hpp"
#include "works/submissions.hpp"
#include "works/switching.hpp"
#include "works/time_steps.hpp"

namespace bench {
namespace {

struct serial_peer {
  explicit serial_peer(int /*threads*/) {}

  static std::uint64_t enter(const auto& root) { return root(); }
  static std::uint64_t add_both(const auto& left, const auto& right) { return left() + right(); }
  static void post(const auto& task) { task(); }
  static void sort(auto& elements) { std::sort(elements.begin(), elements.end()); }

  static void fork_each(std::size_t count, const auto& body) {
    for (std::size_t index = 0; index < count; ++index) {
      body(index);
    }
  }

  template <shape>
  static void for_each(std::size_t count, const auto& body) {
    fork_each(count, body);
  }

  template <shape>
  static std::uint64_t sum(std::size_t count, const auto& item) {
    std::uint64_t total = 0;
    fork_each(count, [&](std::size_t index) { total += item(index); });
    return total;
  }

  static void stable_sort(auto& elements) { std::stable_sort(elements.begin(), elements.end()); }
  static void for_tiles(std::size_t side, const auto& body) { body(1U, side - 1, 1U, side - 1); }

  static byte_counts histogram(const std::vector<std::uint8_t>& bytes) {
    byte_counts counts{};
    count_bytes(counts, bytes.data(), bytes.data() + bytes.size());
    return counts;
  }

  static void walk(std::size_t root, const auto& visit) {
    for (std::vector<std::size_t> open{root}; !open.empty();) {
      const std::size_t item = open.back();
      open.pop_back();
      visit(item, [&](std::size_t next) { open.push_back(next); });
    }
  }

  static void pipeline(std::size_t /*limit*/, auto read, auto parse, auto write) {
    while (const auto line = read()) {
      write(parse(*line));
    }
  }

  static auto make_graph(std::size_t tasks, const edge_list& /*edges*/, auto body) {
    return [tasks, body] { fork_each(tasks, body); };
  }
};

/// Makes every call: it is never inlined, and this file is built without tail-call elimination.
[[gnu::noinline]] std::uint64_t plain_fib(std::uint64_t n) {
  return n < 2 ? n : plain_fib(n - 1) + plain_fib(n - 2);
}

[[gnu::noinline]] std::uint64_t plain_tree_sum(const tree_node* node) {
  return node->left == nullptr
             ? node->value
             : node->value + plain_tree_sum(node->left) + plain_tree_sum(node->right);
}

}  // namespace

catalog runner_catalog() {
  catalog works;
  add_fork_join_works<serial_peer>(works);
  add_loop_works<serial_peer>(works);
  add_switching_works<serial_peer>(works);
  add_graph_works<serial_peer>(works);
  add_time_step_works<serial_peer>(works);
  works["fib"] = rooted<serial_peer>(plain_fib);
  works["tree_sum"] = tree_sums<serial_peer, plain_tree_sum>;
  works["mixed_sum"] = rooted<serial_peer>([](std::size_t count) {
    std::uint64_t sum = 0;
    for (std::size_t index = 0; index < count; ++index) {
      sum += mix(index);
    }
    return sum;
  });
  works["tick"] = ticks<serial_peer>;
  works["particles"] = particles<serial_peer>;
  works["spatial_index"] = spatial_index<serial_peer>;
  works["fan_out"] = serial_fan_out;
  return works;
}

std::string runner_version() { return BENCH_COMPILER; }

}  // namespace bench
