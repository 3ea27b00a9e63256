#pragma once

/// @file
/// tine::parallel_sort, the parallel counterpart of std::sort.

#include <functional>
#include <iterator>
#include <string>
#include <type_traits>
#include <utility>

#include <tine/detail/indexing.hpp>
#include <tine/detail/quicksort.hpp>
#include <tine/detail/string_sort.hpp>

namespace tine {

/// Sorts [first, last) by `less` in parallel, and returns when it is sorted.
///
/// Equal elements may change their order. The sort makes O(n log n) comparisons, and needs random
/// access. It works in place, except that for std::strings in their usual order it borrows 48 bytes
/// each if that memory can be had.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. Several threads call `less` at once. If it throws, the
/// sort stops early, the exception reaches the caller, and the elements are left valid but
/// unspecified.
template <class Iterator, class Compare = std::less<>,
          class Element = typename std::iterator_traits<Iterator>::value_type>
void parallel_sort(Iterator first, Iterator last, Compare less = {}) {
  if constexpr (std::is_same_v<Element, std::string> &&
                (std::is_same_v<Compare, std::less<>> ||
                 std::is_same_v<Compare, std::less<Element>>)) {
    if (last - first > 0 && detail::string_sort<Iterator>::try_run(first, last)) {
      return;
    }
  }
  if constexpr (detail::can_sort<Iterator, Compare>()) {
    detail::quicksort<Iterator, Compare>::run(first, last, less);
  }
}

/// Sorts `range` by `less` in parallel, and returns when it is sorted.
///
/// Equal elements may change their order. The sort makes O(n log n) comparisons, and needs random
/// access. It works in place, except that for std::strings in their usual order it borrows 48 bytes
/// each if that memory can be had.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. Several threads call `less` at once. If it throws, the
/// sort stops early, the exception reaches the caller, and the elements are left valid but
/// unspecified.
template <class Range, class Compare = std::less<>, class Iterator = detail::iterator_of<Range>,
          class = std::enable_if_t<!std::is_convertible_v<Compare, Iterator>>>
void parallel_sort(Range&& range, Compare less = {}) {
  tine::parallel_sort(std::begin(range), std::end(range), std::move(less));
}

}  // namespace tine
