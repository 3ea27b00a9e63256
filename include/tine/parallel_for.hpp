#pragma once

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

/// Calls `body(i)` for each integer from `first` up to `last`, and returns when all have ended.
/// With two iterators, it calls `body(element)`. If `last` is not after `first`, it does nothing.
///
/// Like join, it uses the stealing pool it is called on, and `compute` from anywhere else. `body`
/// is not copied: several threads call it at once, in no promised order, and one thread may make
/// every call. After an exception the remaining calls are skipped as soon as possible, and the
/// first exception reaches the caller. The bounds may differ in type; `i` has their common type.
///
///   tine::parallel_for(0, in.size(), [&](std::size_t i) { out[i] = f(in[i]); });
template <class First, class Last, class Body, class = detail::items_for<First, Last>>
void parallel_for(First first, Last last, Body&& body, const loop_options& options = {}) {
  detail::for_each_item(detail::items_between(first, last), body, options);
}

/// Calls `body(element)` for each element of `range`, on several threads at once, and returns
/// when all have ended. After an exception it skips the rest, and throws the first.
template <class Range, class Body, class Iterator = detail::iterator_of<Range>>
void parallel_for(Range&& range, Body&& body, const loop_options& options = {}) {
  detail::for_each_item(detail::element_span<Iterator>(std::begin(range), std::end(range)), body,
                        options);
}

}  // namespace tine
