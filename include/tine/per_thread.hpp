#pragma once

/// @file
/// tine::per_thread, which keeps a separate value for each thread.

#include <atomic>
#include <cstddef>
#include <functional>
#include <iterator>
#include <type_traits>
#include <utility>

#include <tine/detail/compiler.hpp>
#include <tine/detail/thread_slots.hpp>

namespace tine {

/// A value for each thread that asks, to accumulate into or to use as scratch space.
///
/// Any thread may call local() at any time. The other members are for when none does, such as after
/// a loop. A value outlives its thread, and a later thread may take it over as it stands, so there
/// are never more values than there have been threads at once. A coroutine must not keep a value
/// across a suspension, since it may go on on another thread.
///
///   tine::per_thread<long> hits;
///   tine::parallel_for(rows, [&](const Row& row) { hits.local() += row.hits; });
///   long total = std::accumulate(hits.begin(), hits.end(), 0L);
template <class T>
class per_thread {
  struct alignas(alignof(T) > detail::cache_line ? alignof(T) : detail::cache_line) node {
    T value;
    node* older;
  };

  template <class Value>
  class basic_iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using pointer = Value*;
    using reference = Value&;

    basic_iterator() noexcept = default;
    explicit basic_iterator(node* at) noexcept : at_(at) {}

    reference operator*() const noexcept { return at_->value; }
    pointer operator->() const noexcept { return &at_->value; }
    basic_iterator& operator++() noexcept { return *this = basic_iterator(at_->older); }
    basic_iterator operator++(int) noexcept {
      return basic_iterator(std::exchange(at_, at_->older));
    }
    bool operator==(basic_iterator other) const noexcept { return at_ == other.at_; }
    bool operator!=(basic_iterator other) const noexcept { return at_ != other.at_; }

   private:
    node* at_ = nullptr;
  };

 public:
  /// The type of each thread's value.
  using value_type = T;

  /// A forward iterator over the threads' values.
  using iterator = basic_iterator<T>;

  /// A forward iterator over the threads' values, which cannot change them.
  using const_iterator = basic_iterator<const T>;

  /// Makes a per_thread in which each thread's value starts as `T()`, which is zero for a number.
  per_thread() : make_([] { return T(); }) {}

  /// Makes a per_thread in which each thread's value starts as a copy of `initial`.
  explicit per_thread(T initial) : make_([kept = std::move(initial)] { return kept; }) {}

  /// Makes a per_thread in which each thread's value starts as what `make()` returns. `make` is
  /// called on the thread that needs the value, so several calls may run at once.
  template <class Make,
            class = std::enable_if_t<std::is_invocable_v<Make&> && !std::is_same_v<Make, T>>>
  explicit per_thread(Make make) : make_(std::move(make)) {}

  /// A per_thread cannot be copied or moved.
  per_thread(const per_thread&) = delete;

  /// A per_thread cannot be assigned to.
  per_thread& operator=(const per_thread&) = delete;

  /// Destroys every thread's value, on the calling thread.
  ~per_thread() { clear(); }

  /// Returns the calling thread's value, which keeps its address until clear(). A thread's first
  /// call makes the value, and throws whatever making it throws. Any thread may call this at any
  /// time.
  TINE_ALWAYS_INLINE T& local() {
    void* found = slots_.find_quickly();
    return static_cast<node*>(TINE_LIKELY(found != nullptr) ? found : find_or_make())->value;
  }

  /// Returns an iterator to the first of the threads' values, which are in no particular order.
  /// Call it only while no thread is calling local().
  iterator begin() noexcept { return iterator(newest_.load()); }

  /// Returns a read-only iterator to the first of the threads' values, which are in no particular
  /// order. Call it only while no thread is calling local().
  [[nodiscard]] const_iterator begin() const noexcept { return const_iterator(newest_.load()); }

  /// Returns the iterator past the last of the threads' values.
  iterator end() noexcept { return {}; }

  /// Returns the read-only iterator past the last of the threads' values.
  [[nodiscard]] const_iterator end() const noexcept { return {}; }

  /// Returns how many values the threads have made. Call it only while no thread is calling
  /// local().
  [[nodiscard]] std::size_t size() const noexcept {
    return static_cast<std::size_t>(std::distance(begin(), end()));
  }

  /// Returns whether no thread has made a value. Call it only while no thread is calling local().
  [[nodiscard]] bool empty() const noexcept { return begin() == end(); }

  /// Destroys every value, so that each thread's next local() makes a new one. Call it only while
  /// no thread is calling local().
  void clear() noexcept {
    slots_.clear();
    for (node* each = newest_.exchange(nullptr); each != nullptr;) {
      delete std::exchange(each, each->older);
    }
  }

 private:
  TINE_COLD void* find_or_make() {
    if (void* inherited = slots_.find()) {
      return inherited;
    }
    auto* made = new node{make_(), newest_.load()};
    while (!newest_.compare_exchange_weak(made->older, made)) {
    }
    slots_.set(made);
    return made;
  }

  detail::thread_slots slots_;
  std::atomic<node*> newest_{nullptr};
  std::function<T()> make_;
};

}  // namespace tine
