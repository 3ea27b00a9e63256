#pragma once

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
  /// Names one of a graph's tasks. A default-constructed one names none.
  class node {
   public:
    node() noexcept = default;

    friend bool operator==(node left, node right) noexcept {
      return left.graph_ == right.graph_ && left.index_ == right.index_;
    }
    friend bool operator!=(node left, node right) noexcept { return !(left == right); }

   private:
    friend class task_graph;

    node(std::size_t graph, std::size_t index) noexcept : graph_(graph), index_(index) {}

    std::size_t graph_ = 0;
    std::size_t index_ = 0;
  };

  task_graph() noexcept;
  task_graph(task_graph&& other) noexcept;
  task_graph& operator=(task_graph&& other) noexcept;
  ~task_graph();

  /// Adds a task that calls `fn`, once in each run. `fn` may take a cancel_token or a
  /// std::stop_token, which is cancelled when the run is, or when another task has thrown. `name`
  /// appears in errors and in to_dot(), and need not be unique.
  template <class Fn>
  node add(std::string_view name, Fn fn) {
    return add_function(name, std::make_unique<detail::typed_graph_function<Fn>>(std::move(fn)),
                        !std::is_invocable_v<Fn&>);
  }

  /// Adds a task that calls `fn`, and is named by its number, such as "#3".
  template <class Fn>
  node add(Fn fn) {
    return add({}, std::move(fn));
  }

  /// Has `after` start only when `before` has ended, and see what that wrote. Throws
  /// std::invalid_argument unless both are nodes of this graph.
  void add_edge(node before, node after);

  /// Throws a std::invalid_argument that names the tasks of a cycle, if the edges form one.
  void check() const;

  /// Calls check(), runs every task, and returns when all have ended. Threads are as in
  /// parallel_for.
  ///
  /// After an exception, or once `token` is cancelled, no further task starts. When the running
  /// ones have ended, the caller gets the first exception, or else task_cancelled if any was left
  /// out. The graph can be run again afterwards.
  void run(const cancel_token& token = {}) const;

  /// The number of tasks.
  [[nodiscard]] std::size_t size() const noexcept;

  /// The graph in Graphviz's DOT language, with an arrow from each task to those that wait for it.
  [[nodiscard]] std::string to_dot() const;

 private:
  node add_function(std::string_view name, std::unique_ptr<detail::graph_function> function,
                    bool takes_token);

  std::unique_ptr<detail::graph_state> state_;  // Null while it is empty.
};

}  // namespace tine
