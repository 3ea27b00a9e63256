#pragma once

/// @file
/// tine::parallel_walk, a parallel loop whose body can add items, for trees and graphs.

#include <functional>
#include <initializer_list>
#include <iterator>
#include <type_traits>
#include <utility>

#include <tine/cancel_token.hpp>
#include <tine/detail/boxed_item.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/indexing.hpp>

namespace tine {
namespace detail {

/// Where the items that a call adds go.
struct walk_place;

TINE_API void add_to_walk(walk_place& place, item_ptr item);

class walk_body {
 public:
  /// Null after the last.
  virtual item_ptr next_root() = 0;
  virtual void visit(any_item& item, walk_place& place) = 0;

 protected:
  ~walk_body() = default;
};

TINE_API void run_walk(walk_body& body, const cancel_token& token);

}  // namespace detail

/// The second argument of the body of parallel_walk, with which the body adds items to the walk. It
/// is valid during that call of the body, and several threads may use it at once.
template <class Item>
class feeder {
 public:
  /// For tine's own use: parallel_walk makes a feeder for each call of its body.
  explicit feeder(detail::walk_place& place) noexcept : place_(place) {}

  /// A feeder cannot be copied or moved. Take it by reference.
  feeder(const feeder&) = delete;

  /// A feeder cannot be assigned to.
  feeder& operator=(const feeder&) = delete;

  /// Adds `item` to the walk, so that the body is called for it too. Another thread may start on it
  /// at once. The walk does not notice an item that it has seen before.
  void add(Item item) {
    detail::add_to_walk(place_, detail::box<Item>([&]() -> Item&& { return std::move(item); }));
  }

 private:
  detail::walk_place& place_;
};

namespace detail {

template <class Item, class Iterator, class Body>
class typed_walk final : public walk_body {
 public:
  typed_walk(Iterator first, Iterator last, Body& body) : next_(first), last_(last), body_(body) {}

  item_ptr next_root() override {
    if (next_ == last_) {
      return nullptr;
    }
    item_ptr root = detail::box<Item>([this]() -> Item { return *next_; });
    ++next_;
    return root;
  }

  void visit(any_item& item, walk_place& place) override {
    feeder<Item> more(place);
    if constexpr (std::is_invocable_v<Body&, Item, feeder<Item>&>) {
      static_cast<void>(std::invoke(body_, std::move(unboxed<Item>(item)), more));
    } else {
      static_assert(std::is_invocable_v<Body&, Item&, feeder<Item>&>,
                    "tine: the body of parallel_walk must take an item, and a reference to a "
                    "tine::feeder of the item's type.");
      static_cast<void>(std::invoke(body_, unboxed<Item>(item), more));
    }
  }

 private:
  Iterator next_;
  Iterator last_;
  Body& body_;
};

template <class Iterator, class Body>
void walk_from(Iterator first, Iterator last, Body& body, const cancel_token& token) {
  typed_walk<typename std::iterator_traits<Iterator>::value_type, Iterator, Body> walk(first, last,
                                                                                       body);
  run_walk(walk, token);
}

}  // namespace detail

/// Calls `body(item, more)` in parallel for each of `roots` and for each item that a call adds by
/// `more.add(item)`, and returns when none is left.
///
/// `more` is a feeder. The roots are copied first, or moved if the range is an rvalue container of
/// items that cannot be copied. The calls come in no promised order, and must not wait for each
/// other, since one thread may make them all. The stack does not grow with the walk's depth.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. After an exception, the calls that have not started are
/// skipped, and the first exception reaches the caller. Cancelling `token` skips the remaining
/// items too, and throws task_cancelled if there were any.
///
///   tine::parallel_walk({root}, [&](Node* node, tine::feeder<Node*>& more) {
///     for (Node* child : node->children) more.add(child);
///   });
template <class Range, class Body, class Iterator = detail::iterator_of<Range>>
void parallel_walk(Range&& roots, Body&& body, const cancel_token& token = {}) {
  using item = typename std::iterator_traits<Iterator>::value_type;
  if constexpr (std::is_lvalue_reference_v<Range> || std::is_copy_constructible_v<item>) {
    detail::walk_from(std::begin(roots), std::end(roots), body, token);
  } else {
    detail::walk_from(std::make_move_iterator(std::begin(roots)),
                      std::make_move_iterator(std::end(roots)), body, token);
  }
}

/// Calls `body(item, more)` in parallel for each of a braced list of `roots` and for each item that
/// a call adds by `more.add(item)`, and returns when none is left.
///
/// `more` is a feeder. The roots are copied first. The calls come in no promised order, and must
/// not wait for each other, since one thread may make them all. The stack does not grow with the
/// walk's depth.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. After an exception, the calls that have not started are
/// skipped, and the first exception reaches the caller. Cancelling `token` skips the remaining
/// items too, and throws task_cancelled if there were any.
template <class Item, class Body>
void parallel_walk(std::initializer_list<Item> roots, Body&& body, const cancel_token& token = {}) {
  detail::walk_from(roots.begin(), roots.end(), body, token);
}

}  // namespace tine
