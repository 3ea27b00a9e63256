// Debian has no Taskflow, so lint often reads this file without it.
#if __has_include(<taskflow/core/task_group.hpp>)

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <taskflow/algorithm/for_each.hpp>
#include <taskflow/algorithm/reduce.hpp>
#include <taskflow/algorithm/sort.hpp>
#include <taskflow/taskflow.hpp>

#include "programs/particles.hpp"
#include "programs/spatial_index.hpp"
#include "works/fork_join.hpp"
#include "works/loops.hpp"
#include "works/submissions.hpp"
#include "works/switching.hpp"

namespace bench {
namespace {

using index_range = tf::IndexRange<std::size_t>;

template <shape Shape>
auto partitioner() {
  if constexpr (Shape == shape::skewed) {
    return tf::DynamicPartitioner<>(256);
  } else {
    return tf::StaticPartitioner<>();
  }
}

class taskflow_peer {
 public:
  explicit taskflow_peer(int threads) : executor_(static_cast<std::size_t>(threads)) {
    current = &executor_;
  }

  auto call(auto task) { return executor_.async(std::move(task)); }
  void post(auto task) { executor_.silent_async(std::move(task)); }
  std::uint64_t enter(const auto& root) { return call(root).get(); }

  static std::uint64_t add_both(const auto& left, const auto& right) {
    std::uint64_t second = 0;
    tf::TaskGroup group = current->task_group();
    group.silent_async([&] { second = right(); });
    const std::uint64_t first = left();
    group.corun();
    return first + second;
  }

  static void fork_each(std::size_t count, const auto& body) {
    tf::TaskGroup group = current->task_group();
    for (std::size_t index = 1; index < count; ++index) {
      group.silent_async([&body, index] { body(index); });
    }
    body(0);
    group.corun();
  }

  template <shape Shape>
  void for_each(std::size_t count, const auto& body) {
    const auto run_part = [body](const index_range& part) {
      for (std::size_t index = part.begin(), end = part.end(); index < end; ++index) {
        body(index);
      }
    };
    call(tf::make_for_each_by_index_task(index_range(0, count, 1), run_part, partitioner<Shape>()))
        .get();
  }

  template <shape Shape>
  std::uint64_t sum(std::size_t count, const auto& item) {
    const auto add_part = [item](const index_range& part, std::optional<std::uint64_t> so_far) {
      std::uint64_t total = so_far.value_or(0);
      for (std::size_t index = part.begin(), end = part.end(); index < end; ++index) {
        total += item(index);
      }
      return total;
    };
    std::uint64_t total = 0;
    call(tf::make_reduce_by_index_task(index_range(0, count, 1), total, add_part, std::plus<>{},
                                       partitioner<Shape>()))
        .get();
    return total;
  }

  void sort(auto& elements) { call(tf::make_sort_task(elements.begin(), elements.end())).get(); }

  auto make_graph(std::size_t tasks, const edge_list& edges, auto body) {
    const auto graph = std::make_shared<tf::Taskflow>();
    std::vector<tf::Task> nodes;
    for (std::size_t task = 0; task < tasks; ++task) {
      nodes.push_back(graph->emplace([body, task] { body(task); }));
    }
    for (const auto& [before, after] : edges) {
      nodes[before].precede(nodes[after]);
    }
    return [this, graph] { executor_.run(*graph).wait(); };
  }

 private:
  static inline tf::Executor* current = nullptr;
  tf::Executor executor_;
};

}  // namespace

catalog runner_catalog() {
  catalog works;
  add_fork_join_works<taskflow_peer>(works);
  add_loop_works<taskflow_peer>(works);
  add_graph_works<taskflow_peer>(works);
  add_call_works<taskflow_peer>(works);
  add_post_works<taskflow_peer>(works);
  works["particles"] = particles<taskflow_peer>;
  works["spatial_index"] = spatial_index<taskflow_peer>;
  return works;
}

std::string runner_version() { return std::string("Taskflow ") + tf::version(); }

}  // namespace bench

#endif
