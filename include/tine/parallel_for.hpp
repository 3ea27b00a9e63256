#pragma once

/// @file
/// tine::parallel_for, the parallel loop over integers or elements.

#include <cstddef>
#include <functional>
#include <iterator>
#include <type_traits>

#include <tine/detail/indexing.hpp>
#include <tine/detail/splitter.hpp>
#include <tine/loop_options.hpp>

namespace tine {
namespace detail {

template <class Items, class Body>
struct for_each_fold : plain_fold {
  nothing start(std::size_t from, std::size_t to) const {
    items.visit(from, to, [&each = body](auto&& item) {
      static_cast<void>(std::invoke(each, std::forward<decltype(item)>(item)));
    });
    return {};
  }
  void extend(nothing /*so_far*/, std::size_t from, std::size_t to) const { start(from, to); }

  const Items& items;
  Body& body;
};

template <class Items, class Body>
void for_each_item(const Items& items, Body& body, const loop_options& options) {
  constexpr bool fits = std::is_invocable_v<Body&, decltype(items[0])>;
  static_assert(fits,
                "tine: the body of parallel_for must take one index, or one element of the range.");
  if constexpr (fits) {
    splitter<for_each_fold<Items, Body>>::run({{}, items, body}, items.size(), options);
  }
}

}  // namespace detail

/// Calls `body(i)` in parallel for each integer from `first` up to `last`, and returns when all the
/// calls have ended.
///
/// With two iterators, it calls `body(element)`. If `last` is not after `first`, it does nothing.
/// The bounds may differ in type, and `i` has their common type. A negative `first` with an
/// unsigned `last` throws std::invalid_argument.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. `body` is not copied: several threads call it at once, in
/// no promised order, and one thread may make every call. After an exception, the calls that have
/// not started are skipped, and the first exception reaches the caller. `options` may give a grain,
/// a cancel_token or both; a cancellation that leaves work undone throws task_cancelled.
///
/// Items must not wait for each other unless the grain is fixed at 1, because a piece that tine
/// sizes itself may hold several items, which one thread runs in turn. Even with `tine::grain{1}`,
/// such a wait ends only if another thread is there to run the other item.
///
///   tine::parallel_for(0, in.size(), [&](std::size_t i) { out[i] = f(in[i]); });
template <class First, class Last, class Body, class = detail::items_for<First, Last>>
void parallel_for(First first, Last last, Body&& body, const loop_options& options = {}) {
  detail::for_each_item(detail::items_between(first, last), body, options);
}

/// Calls `body(element)` in parallel for each element of `range`, and returns when all the calls
/// have ended.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. `body` is not copied: several threads call it at once, in
/// no promised order, and one thread may make every call. After an exception, the calls that have
/// not started are skipped, and the first exception reaches the caller. `options` may give a grain,
/// a cancel_token or both; a cancellation that leaves work undone throws task_cancelled.
///
/// Items must not wait for each other unless the grain is fixed at 1, because a piece that tine
/// sizes itself may hold several items, which one thread runs in turn. Even with `tine::grain{1}`,
/// such a wait ends only if another thread is there to run the other item.
template <class Range, class Body, class Iterator = detail::iterator_of<Range>>
void parallel_for(Range&& range, Body&& body, const loop_options& options = {}) {
  detail::for_each_item(detail::element_span<Iterator>(std::begin(range), std::end(range)), body,
                        options);
}

}  // namespace tine
