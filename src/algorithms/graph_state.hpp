#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include <tine/task_graph.hpp>

namespace tine::detail {

/// What is behind a task_graph. Its tasks are numbered from 0.
class graph_state {
 public:
  using index = std::uint32_t;

  struct edge {
    index before;
    index after;
  };

  /// What a run needs of a task, in one place.
  struct planned_task {
    graph_function* function;
    std::span<const index> successors;
  };

  /// The edges by their first task, and what each task waits for.
  struct plan {
    std::vector<planned_task> tasks;
    std::vector<index> successors;
    std::vector<index> predecessor_counts;
    std::vector<void*> roots;  ///< Of planned_task, the last first.
  };

  graph_state() noexcept;

  index add_task(std::string_view name, std::unique_ptr<graph_function> function, bool takes_token);
  void add_edge(edge added);

  /// Throws std::invalid_argument if there is a cycle. The result lasts until the next change.
  const plan& checked_plan();

  [[nodiscard]] std::string to_dot() const;
  [[nodiscard]] std::size_t size() const noexcept { return functions_.size(); }
  [[nodiscard]] bool needs_token() const noexcept { return needs_token_; }

  const std::size_t id;  ///< Unlike that of any other graph, and not zero.
  std::atomic<int> runs_under_way{0};

 private:
  void begin_change(std::size_t count);
  [[nodiscard]] std::unique_ptr<plan> make_plan() const;
  void refuse_any_cycle(const plan& planned) const;
  [[nodiscard]] std::string name_of(index task) const;

  std::vector<std::unique_ptr<graph_function>> functions_;
  std::vector<std::string> names_;
  std::vector<edge> edges_;
  bool needs_token_ = false;

  std::mutex plan_mutex_;
  std::unique_ptr<const plan> plan_;  // Null after a change.
};

}  // namespace tine::detail
