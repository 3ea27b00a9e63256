#pragma once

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

/// Returns the first integer or iterator in [first, last) whose item satisfies `predicate`, or
/// `last` if there is none.
///
/// It stops testing what comes after a match, but other threads may have tested some of that
/// already, so an exception from there can reach the caller. Threads are as in parallel_for.
template <class First, class Last, class Predicate, class = detail::items_for<First, Last>>
std::common_type_t<First, Last> parallel_find_if(First first, Last last, Predicate&& predicate,
                                                 const loop_options& options = {}) {
  const auto items = detail::items_between(first, last);
  const std::size_t at = detail::search<detail::wanted_match::first>(items, predicate, options);
  return at < items.size() ? items.bound(at) : static_cast<std::common_type_t<First, Last>>(last);
}

/// Returns an iterator to the first element of `range` that satisfies `predicate`, or its end.
template <class Range, class Predicate>
detail::iterator_of<Range> parallel_find_if(Range&& range, Predicate&& predicate,
                                            const loop_options& options = {}) {
  return tine::parallel_find_if(std::begin(range), std::end(range), predicate, options);
}

/// Whether `predicate` holds for an integer or element in [first, last). Every thread stops at the
/// first match that any of them finds.
template <class First, class Last, class Predicate, class = detail::items_for<First, Last>>
bool parallel_any_of(First first, Last last, Predicate&& predicate,
                     const loop_options& options = {}) {
  const auto items = detail::items_between(first, last);
  return detail::search<detail::wanted_match::any>(items, predicate, options) < items.size();
}

/// Whether `predicate` holds for an element of `range`, which several threads test at once.
template <class Range, class Predicate, class = detail::iterator_of<Range>>
bool parallel_any_of(Range&& range, Predicate&& predicate, const loop_options& options = {}) {
  return tine::parallel_any_of(std::begin(range), std::end(range), predicate, options);
}

}  // namespace tine
