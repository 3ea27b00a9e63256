#pragma once

/// @file
/// tine::parallel_reduce, which combines the items of a range into one value.

#include <cstddef>
#include <functional>
#include <iterator>
#include <type_traits>
#include <utility>

#include <tine/detail/indexing.hpp>
#include <tine/detail/splitter.hpp>
#include <tine/loop_options.hpp>

namespace tine {
namespace detail {

template <class T, class Items, class Map, class Combine>
struct reduce_fold {
  T start(std::size_t from, std::size_t to) const {
    T total(std::invoke(map, items[from]));
    extend(total, from + 1, to);
    return total;
  }

  void extend(T& so_far, std::size_t from, std::size_t to) const {
    const auto add_items = [&](T& total) {
      items.visit(from, to, [&](auto&& item) {
        total = merge(std::move(total), std::invoke(map, std::forward<decltype(item)>(item)));
      });
    };
    if constexpr (is_bulky<T>) {
      add_items(so_far);
    } else {
      T total = std::move(so_far);  // A local, which the compiler can keep in a register.
      add_items(total);
      so_far = std::move(total);
    }
  }

  void absorb(T& left, T& right) const { left = merge(std::move(left), std::move(right)); }
  static constexpr bool needs(std::size_t /*from*/) noexcept { return true; }

  template <class Right>
  T merge(T&& left, Right&& right) const {
    return std::invoke(combine, std::move(left), std::forward<Right>(right));
  }

  const Items& items;
  Map& map;
  Combine& combine;
};

template <class T, class Item, class Map, class Combine>
constexpr bool can_reduce() {
  if constexpr (std::is_invocable_v<Map&, Item>) {
    return std::is_invocable_v<Combine&, T, std::invoke_result_t<Map&, Item>> &&
           std::is_invocable_v<Combine&, T, T>;
  }
  return false;
}

template <class T, class Items, class Map, class Combine>
T reduce_items(const Items& items, T& init, Map& map, Combine& combine,
               const loop_options& options) {
  constexpr bool fits = can_reduce<T, decltype(items[0]), Map, Combine>();
  static_assert(fits,
                "tine: the map of parallel_reduce must take one index or element, and its combine "
                "two values of the type of init, as rvalues.");
  if constexpr (fits) {
    using fold_type = reduce_fold<T, Items, Map, Combine>;
    const fold_type fold{items, map, combine};
    if (auto total = splitter<fold_type>::run(fold, items.size(), options)) {
      call_as_leaf<T>([&] { fold.absorb(init, *total); });
    }
  }
  return std::move(init);
}

/// An element as it is, or as an rvalue if it can only be moved.
struct move_if_uncopyable {
  template <class Element>
  decltype(auto) operator()(Element&& element) const noexcept {
    if constexpr (std::is_copy_constructible_v<std::decay_t<Element>>) {
      return std::forward<Element>(element);
    } else {
      return static_cast<std::remove_reference_t<Element>&&>(element);
    }
  }
};

}  // namespace detail

/// Combines `init` and `map(i)` for each integer from `first` up to `last`, in parallel but keeping
/// their order, and returns the result.
///
/// `combine(T, T)` must be associative; it need not be commutative. `init` is used once, on the
/// left, so it need not be an identity, and `T` need not be copyable. How the values are grouped
/// varies between runs unless `options` has tine::deterministic or a fixed grain.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. Several threads call the callables at once. After an
/// exception, the calls that have not started are skipped, and the first exception reaches the
/// caller. `options` may give a grain, a cancel_token or both; a cancellation that leaves work
/// undone throws task_cancelled.
///
/// Items must not wait for each other unless the grain is fixed at 1, because a piece that tine
/// sizes itself may hold several items, which one thread runs in turn.
///
///   const auto product = [&](int i) { return a[i] * b[i]; };
///   double dot = tine::parallel_reduce(0, n, 0.0, product, std::plus{});
template <class First, class Last, class T, class Map, class Combine,
          class = detail::if_indices<First, Last>>
T parallel_reduce(First first, Last last, T init, Map&& map, Combine&& combine,
                  const loop_options& options = {}) {
  return detail::reduce_items(detail::index_span<First, Last>(first, last), init, map, combine,
                              options);
}

/// Combines `init` and `map(element)` for each element of `range`, in parallel but keeping their
/// order, and returns the result.
///
/// `combine(T, T)` must be associative; it need not be commutative. `init` is used once, on the
/// left, so it need not be an identity, and `T` need not be copyable. How the values are grouped
/// varies between runs unless `options` has tine::deterministic or a fixed grain.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. Several threads call the callables at once. After an
/// exception, the calls that have not started are skipped, and the first exception reaches the
/// caller. `options` may give a grain, a cancel_token or both; a cancellation that leaves work
/// undone throws task_cancelled.
///
/// Items must not wait for each other unless the grain is fixed at 1, because a piece that tine
/// sizes itself may hold several items, which one thread runs in turn.
template <class Range, class T, class Map, class Combine,
          class Iterator = detail::iterator_of<Range>,
          class = std::enable_if_t<!std::is_convertible_v<Combine, loop_options>>>
T parallel_reduce(Range&& range, T init, Map&& map, Combine&& combine,
                  const loop_options& options = {}) {
  return detail::reduce_items(detail::element_span<Iterator>(std::begin(range), std::end(range)),
                              init, map, combine, options);
}

/// Combines `init` and the elements of `range`, in parallel but keeping their order, and returns
/// the result. Elements that cannot be copied are moved from.
///
/// `combine(T, T)` must be associative; it need not be commutative. `init` is used once, on the
/// left, so it need not be an identity, and `T` need not be copyable. How the values are grouped
/// varies between runs unless `options` has tine::deterministic or a fixed grain.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. Several threads call the callables at once. After an
/// exception, the calls that have not started are skipped, and the first exception reaches the
/// caller. `options` may give a grain, a cancel_token or both; a cancellation that leaves work
/// undone throws task_cancelled.
///
/// Items must not wait for each other unless the grain is fixed at 1, because a piece that tine
/// sizes itself may hold several items, which one thread runs in turn.
template <class Range, class T, class Combine, class Iterator = detail::iterator_of<Range>>
T parallel_reduce(Range&& range, T init, Combine&& combine, const loop_options& options = {}) {
  const detail::move_if_uncopyable map;
  return detail::reduce_items(detail::element_span<Iterator>(std::begin(range), std::end(range)),
                              init, map, combine, options);
}

}  // namespace tine
