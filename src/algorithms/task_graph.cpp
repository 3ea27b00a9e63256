#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <stop_token>
#include <utility>
#include <vector>

#include <tine/detail/simulating.hpp>
#include <tine/task_graph.hpp>

#include "algorithms/graph_state.hpp"
#include "algorithms/work_list.hpp"

namespace tine {
namespace detail {
namespace {

/// One run of a graph. Its entries are the plan's tasks, each added when its last predecessor ends.
class graph_run final : private work_list {
 public:
  graph_run(const graph_state::plan& plan, const cancel_token& token, bool needs_token)
      : work_list(token), plan_(plan), ended_predecessors_(plan.tasks.size()) {
    if (needs_token) {
      for_tasks_.emplace();
      passing_on_.emplace(token, canceller{*for_tasks_});
      tasks_token_ = for_tasks_->token();
    }
  }

  void run() { run_all(plan_.roots); }

 private:
  struct canceller {
    void operator()() const noexcept { source.cancel(); }
    const cancel_source& source;
  };

  /// Acquire and release, with itself: a task sees what each of its predecessors wrote.
  bool is_last_predecessor_of(graph_state::index task) noexcept {
    const graph_state::index others = plan_.predecessor_counts[task] - 1;
    return others == 0 ||
           ended_predecessors_[task].fetch_add(1, std::memory_order_acq_rel) == others;
  }

  void* run_entry(void* entry, work_lane& lane) override {
    const auto& task = *static_cast<const graph_state::planned_task*>(entry);
    task.function->call(tasks_token_);
    void* next = nullptr;
    std::array<void*, 256> ready;  // NOLINT(*-member-init): the first `count` are set
    std::size_t count = 0;
    for (const graph_state::index successor : task.successors) {
      if (is_last_predecessor_of(successor)) {
        (next == nullptr ? next : ready[count++]) =
            const_cast<graph_state::planned_task*>(&plan_.tasks[successor]);
      }
      if (count == ready.size()) {
        add(lane, {ready.data(), std::exchange(count, 0)});
      }
    }
    if (count > 0 && is_simulating()) {
      ready[count++] = std::exchange(next, nullptr);  // So that the seed may put it later.
    }
    if (count > 0) {
      add(lane, {ready.data(), count});
    }
    return next;
  }

  void on_stop() noexcept override {
    if (for_tasks_) {
      for_tasks_->cancel();
    }
  }

  const graph_state::plan& plan_;
  std::vector<std::atomic<graph_state::index>> ended_predecessors_;
  std::optional<cancel_source> for_tasks_;
  std::optional<std::stop_callback<canceller>> passing_on_;
  cancel_token tasks_token_;
};

}  // namespace
}  // namespace detail

task_graph::task_graph() noexcept = default;
task_graph::task_graph(task_graph&& other) noexcept = default;
task_graph& task_graph::operator=(task_graph&& other) noexcept = default;
task_graph::~task_graph() = default;

task_graph::node task_graph::add_function(std::string_view name,
                                          std::unique_ptr<detail::graph_function> function,
                                          bool takes_token) {
  if (state_ == nullptr) {
    state_ = std::make_unique<detail::graph_state>();
  }
  return {state_->id, state_->add_task(name, std::move(function), takes_token)};
}

void task_graph::add_edge(node before, node after) {
  if (state_ == nullptr || before.graph_ != state_->id || after.graph_ != state_->id) {
    detail::throw_invalid_argument(
        "tine: add_edge was given a node that is not of this task_graph");
  }
  using index = detail::graph_state::index;
  state_->add_edge({static_cast<index>(before.index_), static_cast<index>(after.index_)});
}

void task_graph::check() const {
  if (state_ != nullptr) {
    state_->checked_plan();
  }
}

void task_graph::run(const cancel_token& token) const {
  if (size() == 0) {
    return;
  }
  detail::graph_state& state = *state_;
  ++state.runs_under_way;
  const detail::scope_exit end([&state] { --state.runs_under_way; });
  detail::graph_run(state.checked_plan(), token, state.needs_token()).run();
}

std::size_t task_graph::size() const noexcept { return state_ != nullptr ? state_->size() : 0; }

std::string task_graph::to_dot() const {
  return state_ != nullptr ? state_->to_dot() : detail::graph_state().to_dot();
}

}  // namespace tine
