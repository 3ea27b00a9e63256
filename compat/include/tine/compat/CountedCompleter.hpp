#pragma once

#include <atomic>
#include <cstddef>
#include <utility>

#include <tine/compat/ForkJoinTask.hpp>
#include <tine/compat/detail/result_cell.hpp>
#include <tine/detail/observable_atomic.hpp>

namespace tine::compat {

template <class T>
class Link;

/// A node keeps its completer alive. So the pointers that these members return, which are to the
/// node or its ancestors, are valid for as long as the node is.
template <>
class TINE_API CountedCompleter<Wildcard> : public virtual ForkJoinTask<> {
 public:
  virtual void compute() = 0;
  virtual void onCompletion(CountedCompleter<>* /*caller*/) {}
  virtual bool onExceptionalCompletion(Throwable /*ex*/, CountedCompleter<>* /*caller*/) {
    return true;
  }

  CountedCompleter* getCompleter() noexcept { return completer_.raw(); }
  CountedCompleter* getRoot() noexcept;

  int getPendingCount() noexcept { return pending_.load(); }
  // Release: pairs with every other access to the count.
  void setPendingCount(int count) noexcept { pending_.store(count, std::memory_order_release); }
  void addToPendingCount(int delta) noexcept { pending_.fetch_add(delta); }
  bool compareAndSetPendingCount(int expected, int count) noexcept {
    return pending_.compare_exchange_strong(expected, count);
  }
  int decrementPendingCountUnlessZero() noexcept {
    int before = pending_.load();
    // Through unsigned, so that the least count wraps as it does in Java.
    while (before != 0 && !pending_.compare_exchange_weak(
                              before, static_cast<int>(static_cast<unsigned>(before) - 1))) {
    }
    return before;
  }

  void tryComplete() {
    CountedCompleter* caller = this;
    for (CountedCompleter* node = firstComplete(); node != nullptr; node = node->nextComplete()) {
      node->onCompletion(std::exchange(caller, node));
    }
  }
  void propagateCompletion() noexcept {
    for (CountedCompleter* node = firstComplete(); node != nullptr;) {
      node = node->nextComplete();
    }
  }
  CountedCompleter* firstComplete() noexcept {
    return decrementPendingCountUnlessZero() == 0 ? this : nullptr;
  }
  CountedCompleter* nextComplete() noexcept {
    if (CountedCompleter* parent = getCompleter(); TINE_LIKELY(parent != nullptr)) {
      return parent->firstComplete();
    }
    quietlyComplete();
    return nullptr;
  }
  void quietlyCompleteRoot() noexcept { getRoot()->quietlyComplete(); }
  void helpComplete(int maxTasks);

 protected:
  CountedCompleter(Ref<CountedCompleter> completer, int initialPendingCount) noexcept
      : completer_(std::move(completer)), pending_(initialPendingCount) {}
  ~CountedCompleter() override {
    // Relaxed: releasing the last reference has ordered every keep() before this.
    if (newest_kept_.load(std::memory_order_relaxed) != nullptr) {
      destroy_kept_children();
    }
  }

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

template <class V>
class CountedCompleter : public ForkJoinTask<V>, public CountedCompleter<> {
 public:
  void complete(V rawResult) override {
    setRawResult(std::move(rawResult));
    onCompletion(this);
    quietlyComplete();
    if (CountedCompleter<>* parent = getCompleter()) {
      parent->tryComplete();
    }
  }

  V getRawResult() override { return detail::null_result<V>(); }

 protected:
  explicit CountedCompleter(Ref<CountedCompleter<>> completer = nullptr,
                            int initialPendingCount = 0) noexcept
      : CountedCompleter<>(std::move(completer), initialPendingCount) {}

  void setRawResult(V /*value*/) override {}
};

// NOLINTBEGIN(google-explicit-constructor): these are the conversions that Java makes silently

/// A field of a CountedCompleter that refers to another node of the same tree, such as a child or a
/// sibling. A Ref there would form a cycle with the completer links, and leak the tree.
///
/// A node that has been assigned to a Link lives until no Ref to any node of its tree is left.
template <class T>
class Link {
 public:
  constexpr Link() noexcept = default;
  constexpr Link(std::nullptr_t /*null*/) noexcept {}

  template <class Handle, class = detail::if_points_to<Handle, T>>
  Link(const Handle& node) noexcept : node_(detail::pointer_in(node)) {
    if (node_ != nullptr) {
      static_cast<CountedCompleter<>*>(node_)->keep();
    }
  }

  /// These throw NullPointerException.
  T* operator->() const { return detail::non_null(node_, "the link"); }
  T& operator*() const { return *operator->(); }

  operator T*() const noexcept { return node_; }
  [[nodiscard]] T* raw() const noexcept { return node_; }

 private:
  T* node_ = nullptr;
};

// NOLINTEND(google-explicit-constructor)

}  // namespace tine::compat
