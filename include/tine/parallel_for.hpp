#pragma once

#include <cstddef>
#include <functional>
#include <iterator>
#include <type_traits>
#include <variant>

#include <tine/detail/indexing.hpp>
#include <tine/detail/splitter.hpp>
#include <tine/grain.hpp>

namespace tine {
namespace detail {

template <class Items, class Body>
struct for_each_fold {
  std::monostate start(std::size_t from, std::size_t to) const {
    items.visit(from, to, [&each = body](auto&& item) {
      static_cast<void>(std::invoke(each, std::forward<decltype(item)>(item)));
    });
    return {};
  }
  void extend(std::monostate /*so_far*/, std::size_t from, std::size_t to) const {
    start(from, to);
  }
  static std::monostate merge(std::monostate /*left*/, std::monostate /*right*/) { return {}; }

  const Items& items;
  Body& body;
};

template <class Items, class Body>
void for_each_item(const Items& items, Body& body, grain cut) {
  constexpr bool fits = std::is_invocable_v<Body&, decltype(items[0])>;
  static_assert(fits,
                "tine: the body of parallel_for must take one index, or one element of the range.");
  if constexpr (fits) {
    if (items.size() > 0) {
      splitter<for_each_fold<Items, Body>>::run({items, body}, items.size(), cut);
    }
  }
}

}  // namespace detail

/// Calls `body(i)` for each integer from `first` up to `last`, and returns when all have ended.
///
/// Like join, it uses the stealing pool it is called on, and `compute` from anywhere else. `body`
/// is not copied: several threads call it at once, in no promised order, and one thread may make
/// every call. After an exception the remaining calls are skipped as soon as possible, and the
/// first exception reaches the caller. The bounds may differ in type; `i` has their common type.
///
///   tine::parallel_for(0, in.size(), [&](std::size_t i) { out[i] = f(in[i]); });
template <class First, class Last, class Body, class = detail::if_indices<First, Last>>
void parallel_for(First first, Last last, Body&& body, grain cut = {}) {
  detail::for_each_item(detail::index_span<First, Last>(first, last), body, cut);
}

/// Calls `body(element)` for each element of `range`, in the same way.
template <class Range, class Body, class Iterator = detail::iterator_of<Range>>
void parallel_for(Range&& range, Body&& body, grain cut = {}) {
  detail::for_each_item(detail::element_span<Iterator>(std::begin(range), std::end(range)), body,
                        cut);
}

}  // namespace tine
