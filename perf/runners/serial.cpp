// Every work on the calling thread: the baseline, and the source of the expected results.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "programs/fan_out.hpp"
#include "programs/particles.hpp"
#include "programs/spatial_index.hpp"
#include "works/fork_join.hpp"
#include "works/loops.hpp"
#include "works/submissions.hpp"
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
