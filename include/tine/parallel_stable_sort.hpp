#pragma once

/// @file
/// tine::parallel_stable_sort, the parallel counterpart of std::stable_sort.

#include <functional>
#include <iterator>
#include <type_traits>
#include <utility>

#include <tine/detail/indexing.hpp>
#include <tine/detail/merge_sort.hpp>

namespace tine {

/// Sorts [first, last) by `less` in parallel, so that equal elements keep their order.
///
/// The sort needs random access. It borrows as much memory again as the elements take, and if it
/// cannot get that, it sorts on the calling thread alone.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. Several threads call `less` at once. If it throws, the
/// sort stops early, the exception reaches the caller, and the elements are left valid but
/// unspecified.
template <class Iterator, class Compare = std::less<>, class = detail::if_iterator<Iterator>>
void parallel_stable_sort(Iterator first, Iterator last, Compare less = {}) {
  if constexpr (detail::can_sort<Iterator, Compare>()) {
    detail::merge_sort<Iterator, Compare>::run(first, last, less);
  }
}

/// Sorts `range` by `less` in parallel, so that equal elements keep their order.
///
/// The sort needs random access. It borrows as much memory again as the elements take, and if it
/// cannot get that, it sorts on the calling thread alone.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. Several threads call `less` at once. If it throws, the
/// sort stops early, the exception reaches the caller, and the elements are left valid but
/// unspecified.
template <class Range, class Compare = std::less<>, class Iterator = detail::iterator_of<Range>,
          class = std::enable_if_t<!std::is_convertible_v<Compare, Iterator>>>
void parallel_stable_sort(Range&& range, Compare less = {}) {
  tine::parallel_stable_sort(std::begin(range), std::end(range), std::move(less));
}

}  // namespace tine
