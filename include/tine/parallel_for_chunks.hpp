#pragma once

/// @file
/// tine::parallel_for_chunks, the parallel loop whose body takes a sub-range.

#include <cstddef>
#include <functional>
#include <iterator>
#include <type_traits>

#include <tine/detail/chunking.hpp>
#include <tine/detail/splitter.hpp>
#include <tine/loop_options.hpp>

namespace tine {
namespace detail {

template <class Chunks, class Body>
struct chunk_fold : plain_fold {
  nothing start(std::size_t from, std::size_t to) const {
    chunks.visit(from, to, [this](auto first, auto last) {
      static_cast<void>(std::invoke(body, first, last));
    });
    return {};
  }
  void extend(nothing /*so_far*/, std::size_t from, std::size_t to) const { start(from, to); }

  const Chunks& chunks;
  Body& body;
};

}  // namespace detail

/// Cuts [first, last) into chunks, calls `body(from, to)` for each in parallel, and returns when
/// all the calls have ended.
///
/// The bounds are integers or iterators. They may also be two std::arrays of integers, the corners
/// of a box of two or more dimensions; `from` and `to` are then the corners of a tile. No chunk is
/// empty, and there are at most a few hundred for each thread unless `options` has a grain, so
/// `body` can afford some setting up.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. Several threads call `body` at once, in no promised
/// order. After an exception, the calls that have not started are skipped, and the first exception
/// reaches the caller. `options` may give a grain, a cancel_token or both; a cancellation that
/// leaves work undone throws task_cancelled.
///
/// Chunks must not wait for each other unless the grain is fixed at 1, because tine may otherwise
/// put neighbouring items in one chunk, or run their chunks in turn on one thread.
///
///   const auto clear = [](auto from, auto to) { std::fill(from, to, 0); };
///   tine::parallel_for_chunks(v.begin(), v.end(), clear);
template <class First, class Last, class Body, class Chunks = detail::chunks_for<First, Last>>
void parallel_for_chunks(First first, Last last, Body&& body, const loop_options& options = {}) {
  using bound = typename Chunks::bound;
  constexpr bool fits = std::is_invocable_v<Body&, bound&, bound&>;
  static_assert(fits, "tine: the body of parallel_for_chunks must take the two bounds of a chunk.");
  if constexpr (fits) {
    const Chunks chunks = detail::chunks_between(first, last, options.cut());
    detail::splitter<detail::chunk_fold<Chunks, std::remove_reference_t<Body>>>::run(
        {{}, chunks, body}, chunks.size(), detail::in_units(options.cut()), options);
  }
}

/// Cuts `range` into chunks, calls `body(from, to)` with the iterators of each in parallel, and
/// returns when all the calls have ended.
///
/// No chunk is empty, and there are at most a few hundred for each thread unless `options` has a
/// grain, so `body` can afford some setting up.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. Several threads call `body` at once, in no promised
/// order. After an exception, the calls that have not started are skipped, and the first exception
/// reaches the caller. `options` may give a grain, a cancel_token or both; a cancellation that
/// leaves work undone throws task_cancelled.
///
/// Chunks must not wait for each other unless the grain is fixed at 1, because tine may otherwise
/// put neighbouring items in one chunk, or run their chunks in turn on one thread.
template <class Range, class Body, class = detail::iterator_of<Range>>
void parallel_for_chunks(Range&& range, Body&& body, const loop_options& options = {}) {
  tine::parallel_for_chunks(std::begin(range), std::end(range), body, options);
}

}  // namespace tine
