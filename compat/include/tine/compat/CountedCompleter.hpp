#pragma once

/// @file
/// tine::compat::CountedCompleter, a task that completes when its count of pending children reaches
/// zero.

#include <atomic>
#include <cstddef>
#include <utility>

#include <tine/compat/ForkJoinTask.hpp>
#include <tine/compat/detail/result_cell.hpp>
#include <tine/detail/observable_atomic.hpp>

namespace tine::compat {

template <class T>
class Link;

/// Java's `CountedCompleter<?>`, written `CountedCompleter<>`: a task in a tree whose nodes count
/// their unfinished children and do not join them. Derive your own tasks from
/// `CountedCompleter<V>`.
///
/// A node's parent is called its completer, and the node keeps it alive. So the pointers that these
/// members return, which are to the node or its ancestors, are valid for as long as the node is.
template <>
class TINE_API CountedCompleter<Wildcard> : public virtual ForkJoinTask<> {
 public:
  /// Override it with the node's work. Returning does not complete the node, so it usually ends by
  /// calling tryComplete().
  virtual void compute() = 0;

  /// A hook that tryComplete() calls once this node has no pending children, for example to merge
  /// their results. The argument is the child that finished last, or this node itself. By default
  /// it does nothing.
  virtual void onCompletion(CountedCompleter<>* /*caller*/) {}

  /// A hook that is called when this node fails, with the exception and the node that it came from.
  /// Return true, as the default does, to fail this node's completer too.
  virtual bool onExceptionalCompletion(Throwable /*ex*/, CountedCompleter<>* /*caller*/) {
    return true;
  }

  /// Returns the parent that this node was constructed with, or null for the root.
  CountedCompleter* getCompleter() noexcept { return completer_.raw(); }

  /// Returns the top of this node's tree, which is the node itself if it has no completer.
  CountedCompleter* getRoot() noexcept;

  /// Returns the pending count: how many calls of tryComplete() this node absorbs before the next
  /// one completes it.
  int getPendingCount() noexcept { return pending_.load(); }
  // Release: pairs with every other access to the count.
  /// Overwrites the pending count with `count`. Call it before forking the children that it counts.
  void setPendingCount(int count) noexcept { pending_.store(count, std::memory_order_release); }

  /// Adds `delta` to the pending count in one atomic step.
  void addToPendingCount(int delta) noexcept { pending_.fetch_add(delta); }

  /// Changes the pending count to `count` only if it is `expected`, and returns whether it did.
  bool compareAndSetPendingCount(int expected, int count) noexcept {
    return pending_.compare_exchange_strong(expected, count);
  }

  /// Lowers the pending count by one unless it is zero, and returns what it was before.
  int decrementPendingCountUnlessZero() noexcept {
    int before = pending_.load();
    // Through unsigned, so that the least count wraps as it does in Java.
    while (before != 0 && !pending_.compare_exchange_weak(
                              before, static_cast<int>(static_cast<unsigned>(before) - 1))) {
    }
    return before;
  }

  /// Reports that one piece of this node's work has finished. If the pending count is not zero, it
  /// lowers the count. Otherwise it calls onCompletion() and repeats the step on the completer, or
  /// marks the root as done.
  void tryComplete() {
    CountedCompleter* caller = this;
    for (CountedCompleter* node = firstComplete(); node != nullptr; node = node->nextComplete()) {
      node->onCompletion(std::exchange(caller, node));
    }
  }

  /// Reports that one piece of this node's work has finished, and calls no onCompletion(). It
  /// lowers the first pending count on the way to the root that is not zero, and marks the root as
  /// done if there is none.
  void propagateCompletion() noexcept {
    for (CountedCompleter* node = firstComplete(); node != nullptr;) {
      node = node->nextComplete();
    }
  }

  /// Starts a hand-written completion loop. Returns this node if its pending count is zero, and
  /// otherwise lowers the count and returns null.
  CountedCompleter* firstComplete() noexcept {
    return decrementPendingCountUnlessZero() == 0 ? this : nullptr;
  }

  /// Continues a hand-written completion loop by returning the completer's firstComplete(). On the
  /// root, it marks the root as done and returns null.
  CountedCompleter* nextComplete() noexcept {
    if (CountedCompleter* parent = getCompleter(); TINE_LIKELY(parent != nullptr)) {
      return parent->firstComplete();
    }
    quietlyComplete();
    return nullptr;
  }

  /// Marks the root of the tree as done at once, whatever the pending counts are. Other nodes may
  /// still be running when the root's joiner returns.
  void quietlyCompleteRoot() noexcept { getRoot()->quietlyComplete(); }

  /// Runs up to `maxTasks` of this node's descendants from the calling thread's own queue, newest
  /// first. It stops when this node is done, or at a task that is no descendant.
  void helpComplete(int maxTasks);

 protected:
  /// Constructs a node under `completer`, which is null for a root, with a pending count of
  /// `initialPendingCount`.
  CountedCompleter(Ref<CountedCompleter> completer, int initialPendingCount) noexcept
      : completer_(std::move(completer)), pending_(initialPendingCount) {}

  /// Destroys the node, and with it the descendants that were kept alive for a Link.
  ~CountedCompleter() override {
    // Relaxed: releasing the last reference has ordered every keep() before this.
    if (newest_kept_.load(std::memory_order_relaxed) != nullptr) {
      destroy_kept_children();
    }
  }

  /// Calls compute() and returns false, because a node is completed by its pending count and not by
  /// returning.
  bool exec() final {
    compute();
    return false;
  }

 private:
  template <class T>
  friend class Link;

  /// Makes this node and its ancestors live as long as their root.
  void keep() noexcept;
  void destroy_kept_children() noexcept;

  void run_scheduled() final {
    if (TINE_LIKELY(!isDone())) {
      try_exec_dequeued([this] { return exec(); });
    }
    release(*this);
  }

  Object* keeper() noexcept final { return completer_.raw(); }
  void on_failure(const Throwable& error) final;
  CountedCompleter* as_completer() noexcept final { return this; }

  Ref<CountedCompleter> completer_;
  tine::detail::observable_atomic<CountedCompleter*> newest_kept_{
      nullptr};  // A list of children, through next_kept_.
  CountedCompleter* next_kept_ = nullptr;
  std::atomic<int> pending_;
};

/// The base class for a task that counts its unfinished children and does not join them. Override
/// compute(), and getRawResult() if there is a result. Fields that refer to children or siblings
/// must be of type Link, or the tree is never freed.
template <class V>
class CountedCompleter : public ForkJoinTask<V>, public CountedCompleter<> {
 public:
  /// Completes this node whatever its pending count is: it passes `rawResult` to setRawResult(),
  /// calls onCompletion(), marks the node as done, and calls the completer's tryComplete().
  void complete(V rawResult) override {
    setRawResult(std::move(rawResult));
    onCompletion(this);
    quietlyComplete();
    if (CountedCompleter<>* parent = getCompleter()) {
      parent->tryComplete();
    }
  }

  /// Override it to give the result that join() and invoke() return. The default returns `V{}`
  /// where Java returns null, and throws NullPointerException if `V` has no default constructor.
  V getRawResult() override { return detail::null_result<V>(); }

 protected:
  /// Constructs a node under `completer`, or a root if that is null, with a pending count of
  /// `initialPendingCount`. The node keeps its completer alive.
  explicit CountedCompleter(Ref<CountedCompleter<>> completer = nullptr,
                            int initialPendingCount = 0) noexcept
      : CountedCompleter<>(std::move(completer), initialPendingCount) {}

  /// Receives the value that was passed to complete(). The default discards it, so override it to
  /// keep the value.
  void setRawResult(V /*value*/) override {}
};

// NOLINTBEGIN(google-explicit-constructor): these are the conversions that Java makes silently

/// A field of a CountedCompleter that refers to another node of the same tree, such as a child or a
/// sibling. A Ref there would form a cycle, because each node keeps its parent alive, and the tree
/// would never be freed.
///
/// A node that has been assigned to a Link lives until no Ref to any node of its tree is left.
template <class T>
class Link {
 public:
  /// Creates a null link.
  constexpr Link() noexcept = default;

  /// Creates a null link from `nullptr`.
  constexpr Link(std::nullptr_t /*null*/) noexcept {}

  /// Links to the node behind a Ref, a pointer or another Link, and makes that node live as long as
  /// its tree.
  template <class Handle, class = detail::if_points_to<Handle, T>>
  Link(const Handle& node) noexcept : node_(detail::pointer_in(node)) {
    if (node_ != nullptr) {
      static_cast<CountedCompleter<>*>(node_)->keep();
    }
  }

  /// Gives access to the node's members. Throws NullPointerException if the link is null.
  T* operator->() const { return detail::non_null(node_, "the link"); }

  /// Returns the node. Throws NullPointerException if the link is null.
  T& operator*() const { return *operator->(); }

  /// Converts to a plain pointer to the node, which is null for a null link.
  operator T*() const noexcept { return node_; }

  /// Returns a plain pointer to the node, or null for a null link.
  [[nodiscard]] T* raw() const noexcept { return node_; }

 private:
  T* node_ = nullptr;
};

// NOLINTEND(google-explicit-constructor)

}  // namespace tine::compat
