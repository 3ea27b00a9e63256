#pragma once

#include <functional>
#include <iterator>
#include <string>
#include <type_traits>
#include <utility>

#include <tine/detail/indexing.hpp>
#include <tine/detail/quicksort.hpp>
#include <tine/detail/string_sort.hpp>

namespace tine {

/// Sorts [first, last) as std::sort does: not stably, and with O(n log n) comparisons.
///
/// Several threads call `less` at once. If it throws, the sort stops early and leaves the elements
/// valid but unspecified. It works in place, except that std::strings in their usual order borrow
/// 48 bytes each when those can be had. Threads are as in parallel_for.
template <class Iterator, class Compare = std::less<>,
          class Element = typename std::iterator_traits<Iterator>::value_type>
void parallel_sort(Iterator first, Iterator last, Compare less = {}) {
  if constexpr (std::is_same_v<Element, std::string> &&
                (std::is_same_v<Compare, std::less<>> ||
                 std::is_same_v<Compare, std::less<Element>>)) {
    if (last - first > 0 && detail::string_sort::try_run(first, last)) {
      return;
    }
  }
  if constexpr (detail::can_sort<Iterator, Compare>()) {
    detail::quicksort<Iterator, Compare>::run(first, last, less);
  }
}

/// The same over a range.
template <class Range, class Compare = std::less<>, class Iterator = detail::iterator_of<Range>,
          class = std::enable_if_t<!std::is_convertible_v<Compare, Iterator>>>
void parallel_sort(Range&& range, Compare less = {}) {
  tine::parallel_sort(std::begin(range), std::end(range), std::move(less));
}

}  // namespace tine
