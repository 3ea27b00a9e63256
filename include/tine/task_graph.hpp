#pragma once

/// @file
/// tine::task_graph, a set of tasks and the order between them.

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <tine/cancel_token.hpp>
#include <tine/detail/compiler.hpp>

namespace tine {
namespace detail {

class graph_state;

class graph_function {
 public:
  virtual ~graph_function() = default;
  virtual void call(const cancel_token& token) = 0;
};

template <class Fn>
class typed_graph_function final : public graph_function {
 public:
  explicit typed_graph_function(Fn fn) : fn_(std::move(fn)) {}

  void call([[maybe_unused]] const cancel_token& token) override {
    if constexpr (std::is_invocable_v<Fn&>) {
      static_cast<void>(std::invoke(fn_));
    } else {
      static_assert(
          std::is_invocable_v<Fn&, const cancel_token&>,
          "tine: a graph's node is called with no arguments, or with a token. Capture its "
          "arguments in a lambda.");
      static_cast<void>(std::invoke(fn_, token));
    }
  }

 private:
  Fn fn_;
};

}  // namespace detail

/// Tasks and the order between them, built once and run any number of times.
///
///   tine::task_graph build;
///   auto compile = build.add("compile", [&] { ... });
///   auto link = build.add("link", [&] { ... });
///   build.add_edge(compile, link);
///   build.run();
///
/// One thread builds it. The const members are thread-safe, and changing a graph while it runs
/// throws std::logic_error. A graph that has been moved from is empty, and its nodes belong to the
/// other.
class TINE_API task_graph {
 public:
  /// A handle to one of a task_graph's tasks, which task_graph::add returns and
  /// task_graph::add_edge takes.
  class node {
   public:
    /// Makes a node that names no task.
    node() noexcept = default;

    /// Returns whether two nodes name the same task of the same graph.
    friend bool operator==(node left, node right) noexcept {
      return left.graph_ == right.graph_ && left.index_ == right.index_;
    }

    /// Returns whether two nodes name different tasks.
    friend bool operator!=(node left, node right) noexcept { return !(left == right); }

   private:
    friend class task_graph;

    node(std::size_t graph, std::size_t index) noexcept : graph_(graph), index_(index) {}

    std::size_t graph_ = 0;
    std::size_t index_ = 0;
  };

  /// Makes a graph with no tasks.
  task_graph() noexcept;

  /// Takes over the tasks, edges and nodes of `other`, which is left empty.
  task_graph(task_graph&& other) noexcept;

  /// Destroys this graph's tasks, and takes over the tasks, edges and nodes of `other`, which is
  /// left empty.
  task_graph& operator=(task_graph&& other) noexcept;

  /// Destroys the graph and the callables of its tasks. No run may be in progress.
  ~task_graph();

  /// Adds a task that calls `fn` once in each run, and returns its node.
  ///
  /// `name` appears in errors and in to_dot(), and need not be unique. `fn` may take a cancel_token
  /// or a std::stop_token, which is cancelled when the run is, or when another task has thrown.
  /// Throws std::logic_error while the graph is running.
  template <class Fn>
  node add(std::string_view name, Fn fn) {
    return add_function(name, std::make_unique<detail::typed_graph_function<Fn>>(std::move(fn)),
                        !std::is_invocable_v<Fn&>);
  }

  /// Adds a task that calls `fn` once in each run, and returns its node.
  ///
  /// In errors and in to_dot(), the task is named by its number, such as `#3`. `fn` may take a
  /// cancel_token or a std::stop_token, which is cancelled when the run is, or when another task
  /// has thrown. Throws std::logic_error while the graph is running.
  template <class Fn>
  node add(Fn fn) {
    return add({}, std::move(fn));
  }

  /// Makes the task `after` start only when `before` has ended, and see what that wrote.
  ///
  /// Throws std::invalid_argument unless both are nodes of this graph, and std::logic_error while
  /// the graph is running. A cycle is found only by check() or run().
  void add_edge(node before, node after);

  /// Checks the graph without running it. If the edges form a cycle, it throws a
  /// std::invalid_argument that names the cycle's tasks.
  void check() const;

  /// Runs every task, in parallel where the edges allow, and returns when all have ended.
  ///
  /// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
  /// or on `compute` if it belongs to none. If the edges form a cycle, nothing runs, and it throws
  /// std::invalid_argument.
  ///
  /// After an exception, or once `token` is cancelled, no further task starts. When the running
  /// ones have ended, the caller gets the first exception, or else task_cancelled if any task was
  /// left out. The graph can be run again afterwards.
  void run(const cancel_token& token = {}) const;

  /// Returns how many tasks the graph has.
  [[nodiscard]] std::size_t size() const noexcept;

  /// The graph in Graphviz's DOT language, with an arrow from each task to those that wait for it.
  [[nodiscard]] std::string to_dot() const;

 private:
  node add_function(std::string_view name, std::unique_ptr<detail::graph_function> function,
                    bool takes_token);

  std::unique_ptr<detail::graph_state> state_;  // Null while it is empty.
};

}  // namespace tine
