// Building a task graph, checking it and drawing it. task_graph.cpp runs it.

#include "algorithms/graph_state.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "text/formatted.hpp"

namespace tine::detail {
namespace {

constinit std::atomic<std::size_t> graphs_made{0};

/// A label in which Graphviz takes nothing for an escape or an entity.
std::string as_dot_text(const std::string& name) {
  std::string text = name;
  for (const auto& [special, escaped] :
       {std::pair{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}, {"\n", "\\n"}}) {
    text = replace_all(std::move(text), special, escaped);
  }
  std::ranges::replace_if(
      text, [](unsigned char each) { return each < ' '; }, ' ');
  return text;
}

}  // namespace

graph_state::graph_state() noexcept : id(++graphs_made) {}

void graph_state::begin_change(std::size_t count) {
  if (runs_under_way > 0) {
    throw std::logic_error("tine: a task_graph cannot be changed while it runs");
  }
  if (count == UINT32_MAX) {
    throw std::length_error(
        "tine: a task_graph has at most 4,294,967,295 tasks, and as many edges");
  }
  plan_ = nullptr;
}

graph_state::index graph_state::add_task(std::string_view name,
                                         std::unique_ptr<graph_function> function,
                                         bool takes_token) {
  begin_change(size());
  names_.resize(size() + 1);
  names_.back() = name;
  functions_.push_back(std::move(function));
  needs_token_ = needs_token_ || takes_token;
  return static_cast<index>(size() - 1);
}

void graph_state::add_edge(edge added) {
  begin_change(edges_.size());
  edges_.push_back(added);
}

const graph_state::plan& graph_state::checked_plan() {
  const std::lock_guard lock(plan_mutex_);
  if (plan_ == nullptr) {
    std::unique_ptr<plan> made = make_plan();
    refuse_any_cycle(*made);
    plan_ = std::move(made);
  }
  return *plan_;
}

std::unique_ptr<graph_state::plan> graph_state::make_plan() const {
  auto made = std::make_unique<plan>();
  std::vector<edge> by_first = edges_;
  std::ranges::stable_sort(by_first, {}, &edge::before);
  made->predecessor_counts.resize(size());
  for (const edge& each : by_first) {
    made->successors.push_back(each.after);
    ++made->predecessor_counts[each.after];
  }
  for (std::size_t task = 0, end = 0; task < size(); ++task) {
    const std::size_t begin = end;
    while (end < by_first.size() && by_first[end].before == task) {
      ++end;
    }
    made->tasks.push_back(
        {functions_[task].get(), std::span(made->successors).subspan(begin, end - begin)});
  }
  for (std::size_t task = size(); task-- > 0;) {
    if (made->predecessor_counts[task] == 0) {
      made->roots.push_back(&made->tasks[task]);
    }
  }
  return made;
}

/// A depth-first search, with a stack of its own since a graph may be very deep.
void graph_state::refuse_any_cycle(const plan& planned) const {
  enum class visit : std::uint8_t { not_yet, on_path, done };
  struct step {
    index task;
    std::size_t edges_followed;
  };
  std::vector<visit> visits(size(), visit::not_yet);
  std::vector<step> path;
  const auto enter = [&](index task) {
    if (visits[task] == visit::on_path) {
      std::string cycle;
      for (auto each = std::ranges::find(path, task, &step::task); each != path.end(); ++each) {
        cycle += formatted("\"%s\" -> ", name_of(each->task));
      }
      throw std::invalid_argument(
          formatted("tine: the task_graph has a cycle: %s\"%s\"", cycle, name_of(task)));
    }
    if (visits[task] == visit::not_yet) {
      visits[task] = visit::on_path;
      path.push_back({task, 0});
    }
  };
  for (index start = 0; start < size(); ++start) {
    for (enter(start); !path.empty();) {
      step& last = path.back();
      if (const auto next = planned.tasks[last.task].successors;
          last.edges_followed < next.size()) {
        enter(next[last.edges_followed++]);
      } else {
        visits[last.task] = visit::done;
        path.pop_back();
      }
    }
  }
}

std::string graph_state::name_of(index task) const {
  return names_[task].empty() ? formatted("#%d", task) : names_[task];
}

std::string graph_state::to_dot() const {
  std::string text = "digraph {\n";
  for (index task = 0; task < size(); ++task) {
    text += formatted("  %d [label=\"%s\"];\n", task, as_dot_text(name_of(task)));
  }
  for (const edge& each : edges_) {
    text += formatted("  %d -> %d;\n", each.before, each.after);
  }
  return text + "}\n";
}

}  // namespace tine::detail
