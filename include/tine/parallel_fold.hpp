#pragma once

/// @file
/// tine::parallel_fold, which accumulates a range in place, chunk by chunk.

#include <cstddef>
#include <functional>
#include <iterator>
#include <type_traits>
#include <utility>

#include <tine/detail/chunking.hpp>
#include <tine/detail/splitter.hpp>
#include <tine/loop_options.hpp>

namespace tine {
namespace detail {

/// Whether `combine` changes its left argument and returns nothing.
template <class T, class Combine, class = void>
inline constexpr bool combines_in_place = false;
template <class T, class Combine>
inline constexpr bool combines_in_place<
    T, Combine, std::enable_if_t<std::is_void_v<std::invoke_result_t<Combine&, T&, T>>>> = true;

/// Whether `fn` names its first parameter's type, and takes that by value or by const reference.
template <class Fn, class T, class... Rest>
auto leaves_first_argument(int /*preferred*/)
    -> decltype(std::declval<Fn&>()({std::declval<T>()}, std::declval<Rest>()...),
                std::true_type());
template <class Fn, class T, class... Rest>
std::false_type leaves_first_argument(...);

template <class Fn, class T, class... Rest>
inline constexpr bool changes_in_place =
    std::is_void_v<std::invoke_result_t<Fn&, T&, Rest...>> &&
    !decltype(detail::leaves_first_argument<Fn, T, Rest...>(0))::value;

template <class T, class Chunks, class Body, class Combine>
struct accumulating_fold {
  T start(std::size_t from, std::size_t to) const {
    T total(identity);
    extend(total, from, to);
    return total;
  }

  void extend(T& so_far, std::size_t from, std::size_t to) const {
    chunks.visit(from, to, [&](auto first, auto last) {
      static_assert(changes_in_place<Body, T, decltype(first)&, decltype(last)&>,
                    "tine: the body of parallel_fold must change its first argument, which it "
                    "takes by reference, and return nothing.");
      if constexpr (std::is_scalar_v<T>) {
        T total = so_far;  // A local, which the compiler can keep in a register.
        std::invoke(body, total, first, last);
        so_far = total;
      } else {
        std::invoke(body, so_far, first, last);
      }
    });
  }

  void absorb(T& left, T& right) const {
    if constexpr (combines_in_place<T, Combine>) {
      static_assert(changes_in_place<Combine, T, T>,
                    "tine: the combine of parallel_fold must return its result, or take its first "
                    "argument by reference.");
      std::invoke(combine, left, std::move(right));
    } else {
      T both = std::invoke(combine, std::move(left), std::move(right));  // It may refer to `left`.
      left = std::move(both);
    }
  }

  static constexpr bool needs(std::size_t /*from*/) noexcept { return true; }

  const T& identity;
  const Chunks& chunks;
  Body& body;
  Combine& combine;
};

}  // namespace detail

/// Accumulates [first, last) in parallel, chunk by chunk and keeping the order, and returns the
/// total.
///
/// `body(into, from, to)` adds a chunk to `into`, which it takes as `T&` or `auto&`, and which
/// starts as a copy of `identity`. Another such copy is made only when a thread takes over part of
/// the range, or with a fixed grain, for each chunk. `combine(left, right)` joins the values of
/// neighbouring parts: it returns the result, or takes `left` by reference and returns nothing. It
/// must be associative, and need not be commutative. An empty range gives `identity`.
///
/// The bounds are integers or iterators, or two std::arrays of integers for the corners of a box,
/// whose tiles come row by row. The work runs on the calling thread and on the work_stealing_pool
/// that this thread belongs to, or on `compute` if it belongs to none. Several threads call `body`
/// and `combine` at once. After an exception, the calls that have not started are skipped, and the
/// first exception reaches the caller. `options` may give a grain, a cancel_token or both; a
/// cancellation that leaves work undone throws task_cancelled.
///
/// Chunks must not wait for each other unless the grain is fixed at 1, because tine may otherwise
/// put neighbouring items in one chunk, or run their chunks in turn on one thread.
///
///   Counts total = tine::parallel_fold(bytes.begin(), bytes.end(), Counts{},
///       [](Counts& into, auto from, auto to) { for (; from != to; ++from) ++into[*from]; }, add);
template <class First, class Last, class T, class Body, class Combine,
          class Chunks = detail::chunks_for<First, Last>,
          class = std::enable_if_t<!std::is_convertible_v<Combine, loop_options>>>
T parallel_fold(First first, Last last, const T& identity, Body&& body, Combine&& combine,
                const loop_options& options = {}) {
  using bound = typename Chunks::bound;
  constexpr bool fits = std::is_invocable_v<Body&, T&, bound&, bound&>;
  static_assert(
      fits,
      "tine: the body of parallel_fold must take a reference to a value of the identity's "
      "type, and the two bounds of a chunk.");
  if constexpr (fits) {
    using fold = detail::accumulating_fold<T, Chunks, std::remove_reference_t<Body>,
                                           std::remove_reference_t<Combine>>;
    const Chunks chunks = detail::chunks_between(first, last, options.cut());
    if (auto total = detail::splitter<fold>::run({identity, chunks, body, combine}, chunks.size(),
                                                 detail::in_units(options.cut()), options)) {
      return std::move(*total);
    }
  }
  return identity;
}

/// Accumulates `range` in parallel, chunk by chunk and keeping the order, and returns the total.
///
/// `body(into, from, to)` adds a chunk to `into`, which it takes as `T&` or `auto&`, and which
/// starts as a copy of `identity`. Another such copy is made only when a thread takes over part of
/// the range, or with a fixed grain, for each chunk. `combine(left, right)` joins the values of
/// neighbouring parts: it returns the result, or takes `left` by reference and returns nothing. It
/// must be associative, and need not be commutative. An empty range gives `identity`.
///
/// `from` and `to` are iterators into `range`. The work runs on the calling thread and on the
/// work_stealing_pool that this thread belongs to, or on `compute` if it belongs to none. Several
/// threads call `body` and `combine` at once. After an exception, the calls that have not started
/// are skipped, and the first exception reaches the caller. `options` may give a grain, a
/// cancel_token or both; a cancellation that leaves work undone throws task_cancelled.
///
/// Chunks must not wait for each other unless the grain is fixed at 1, because tine may otherwise
/// put neighbouring items in one chunk, or run their chunks in turn on one thread.
template <class Range, class T, class Body, class Combine, class = detail::iterator_of<Range>>
T parallel_fold(Range&& range, const T& identity, Body&& body, Combine&& combine,
                const loop_options& options = {}) {
  return tine::parallel_fold(std::begin(range), std::end(range), identity, body, combine, options);
}

}  // namespace tine
