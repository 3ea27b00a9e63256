#pragma once

#include <functional>
#include <iterator>
#include <type_traits>
#include <utility>

#include <tine/detail/indexing.hpp>
#include <tine/detail/merge_sort.hpp>

namespace tine {

/// Sorts [first, last) as std::stable_sort does: equal elements keep their order.
///
/// Several threads call `less` at once. If it throws, the sort stops early and leaves the elements
/// valid but unspecified. It borrows as much memory again as the elements take, and without that
/// memory it sorts on the caller alone. Threads are as in parallel_for.
template <class Iterator, class Compare = std::less<>, class = detail::if_iterator<Iterator>>
void parallel_stable_sort(Iterator first, Iterator last, Compare less = {}) {
  if constexpr (detail::can_sort<Iterator, Compare>()) {
    detail::merge_sort<Iterator, Compare>::run(first, last, less);
  }
}

/// Sorts `range` on several threads, so that equal elements keep their order.
template <class Range, class Compare = std::less<>, class Iterator = detail::iterator_of<Range>,
          class = std::enable_if_t<!std::is_convertible_v<Compare, Iterator>>>
void parallel_stable_sort(Range&& range, Compare less = {}) {
  tine::parallel_stable_sort(std::begin(range), std::end(range), std::move(less));
}

}  // namespace tine
