#pragma once

/// @file
/// tine::parallel_find_if and tine::parallel_any_of, the parallel searches.

#include <atomic>
#include <cstddef>
#include <functional>
#include <iterator>
#include <type_traits>

#include <tine/detail/indexing.hpp>
#include <tine/detail/splitter.hpp>
#include <tine/loop_options.hpp>

namespace tine {
namespace detail {

enum class wanted_match { first, any };

/// Relaxed: `end` only spares work, until the joins order it before its last reading.
template <wanted_match Wanted, class Items, class Predicate>
struct search_fold : plain_fold {
  nothing start(std::size_t from, std::size_t to) const {
    for (std::size_t at = from; at < to && needs(at); ++at) {
      if (std::invoke(predicate, items[at])) {
        lower_end_to(Wanted == wanted_match::first ? at : 0);
      }
    }
    return {};
  }
  void extend(nothing /*so_far*/, std::size_t from, std::size_t to) const { start(from, to); }

  [[nodiscard]] bool needs(std::size_t from) const noexcept {
    return from < end.load(std::memory_order_relaxed);
  }

  void lower_end_to(std::size_t at) const noexcept {
    std::size_t seen = end.load(std::memory_order_relaxed);
    while (at < seen && !end.compare_exchange_weak(seen, at, std::memory_order_relaxed)) {
    }
  }

  const Items& items;
  Predicate& predicate;
  std::atomic<std::size_t>& end;
};

/// The position of the first match, or 0 for any match. With none, the number of items.
template <wanted_match Wanted, class Items, class Predicate>
std::size_t search(const Items& items, Predicate& predicate, const loop_options& options) {
  constexpr bool fits = std::is_invocable_v<Predicate&, decltype(items[0])>;
  static_assert(fits,
                "tine: a search's predicate must take one index, or one element of the range.");
  std::atomic<std::size_t> end{items.size()};
  if constexpr (fits) {
    splitter<search_fold<Wanted, Items, Predicate>>::run({{}, items, predicate, end}, items.size(),
                                                         options);
  }
  return end.load(std::memory_order_relaxed);
}

}  // namespace detail

/// Searches [first, last) in parallel, and returns the first integer or iterator whose item
/// satisfies `predicate`, or `last` if there is none.
///
/// The search skips what comes after a match, but other threads may have tested some of that
/// already, so an exception from there can reach the caller.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. Several threads call `predicate` at once. After an
/// exception, the calls that have not started are skipped, and the first exception reaches the
/// caller. `options` may give a grain, a cancel_token or both; a cancellation that leaves work
/// undone throws task_cancelled.
///
/// Items must not wait for each other unless the grain is fixed at 1, because a piece that tine
/// sizes itself may hold several items, which one thread runs in turn.
template <class First, class Last, class Predicate, class = detail::items_for<First, Last>>
std::common_type_t<First, Last> parallel_find_if(First first, Last last, Predicate&& predicate,
                                                 const loop_options& options = {}) {
  const auto items = detail::items_between(first, last);
  const std::size_t at = detail::search<detail::wanted_match::first>(items, predicate, options);
  return at < items.size() ? items.bound(at) : static_cast<std::common_type_t<First, Last>>(last);
}

/// Searches `range` in parallel, and returns an iterator to the first element that satisfies
/// `predicate`, or the range's end if there is none.
///
/// The search skips what comes after a match, but other threads may have tested some of that
/// already, so an exception from there can reach the caller.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. Several threads call `predicate` at once. After an
/// exception, the calls that have not started are skipped, and the first exception reaches the
/// caller. `options` may give a grain, a cancel_token or both; a cancellation that leaves work
/// undone throws task_cancelled.
///
/// Items must not wait for each other unless the grain is fixed at 1, because a piece that tine
/// sizes itself may hold several items, which one thread runs in turn.
template <class Range, class Predicate>
detail::iterator_of<Range> parallel_find_if(Range&& range, Predicate&& predicate,
                                            const loop_options& options = {}) {
  return tine::parallel_find_if(std::begin(range), std::end(range), predicate, options);
}

/// Returns whether `predicate` holds for any integer or element in [first, last), which it searches
/// in parallel. Every thread stops at the first match that any of them finds.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. Several threads call `predicate` at once. After an
/// exception, the calls that have not started are skipped, and the first exception reaches the
/// caller. `options` may give a grain, a cancel_token or both; a cancellation that leaves work
/// undone throws task_cancelled.
///
/// Items must not wait for each other unless the grain is fixed at 1, because a piece that tine
/// sizes itself may hold several items, which one thread runs in turn.
template <class First, class Last, class Predicate, class = detail::items_for<First, Last>>
bool parallel_any_of(First first, Last last, Predicate&& predicate,
                     const loop_options& options = {}) {
  const auto items = detail::items_between(first, last);
  return detail::search<detail::wanted_match::any>(items, predicate, options) < items.size();
}

/// Returns whether `predicate` holds for any element of `range`, which it searches in parallel.
/// Every thread stops at the first match that any of them finds.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. Several threads call `predicate` at once. After an
/// exception, the calls that have not started are skipped, and the first exception reaches the
/// caller. `options` may give a grain, a cancel_token or both; a cancellation that leaves work
/// undone throws task_cancelled.
///
/// Items must not wait for each other unless the grain is fixed at 1, because a piece that tine
/// sizes itself may hold several items, which one thread runs in turn.
template <class Range, class Predicate, class = detail::iterator_of<Range>>
bool parallel_any_of(Range&& range, Predicate&& predicate, const loop_options& options = {}) {
  return tine::parallel_any_of(std::begin(range), std::end(range), predicate, options);
}

}  // namespace tine
