#pragma once

/// @file
/// tine::parallel_scan, which computes running totals in parallel.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <tine/detail/indexing.hpp>
#include <tine/detail/parallelism.hpp>
#include <tine/grain.hpp>
#include <tine/parallel_for.hpp>

namespace tine {
namespace detail {

/// The two passes over one block of a scan. Neither copies a value or an element.
template <class T, class Input, class Output, class Combine>
struct scan_passes {
  /// The block has at least two elements.
  T total(std::size_t from, std::size_t to) const {
    T sum = first_pair(from);
    for (from += 2; from < to; ++from) {
      sum = std::invoke(combine, std::move(sum), peek(from));
    }
    return sum;
  }

  /// Each element is read before its place is written, so the output may be the input.
  void write(const T& carry, std::size_t from, std::size_t to) const {
    T sum = std::invoke(combine, carry, input[from]);
    for (; from + 1 < to; ++from) {
      T next = std::invoke(combine, std::as_const(sum), input[from + 1]);
      *advanced(output, from) = std::exchange(sum, std::move(next));
    }
    *advanced(output, from) = std::move(sum);
  }

  T first_pair(std::size_t at) const {
    if constexpr (std::is_same_v<std::decay_t<decltype(input[at])>, T>) {
      return std::invoke(combine, peek(at), peek(at + 1));
    } else {  // As a T, so that two ints summed into a long cannot overflow.
      return std::invoke(combine, T(peek(at)), peek(at + 1));
    }
  }

  /// The first pass must not move from an element, even through a move_iterator.
  decltype(auto) peek(std::size_t at) const {
    if constexpr (std::is_rvalue_reference_v<decltype(input[at])>) {
      auto&& element = input[at];
      return static_cast<decltype(element)&>(element);
    } else {
      return input[at];
    }
  }

  const element_span<Input>& input;
  Output output;
  Combine& combine;
};

template <class Input, class Output, class T, class Combine>
Output scan(Input first, Input last, Output output, T init, Combine& combine, grain cut) {
  const element_span<Input> input(first, last);
  const std::size_t size = input.size();
  if (size == 0) {
    return output;
  }
  const scan_passes<T, Input, Output, Combine> passes{input, output, combine};
  // One thread has no use for the first pass.
  const std::size_t block =
      !grain_access::is_fixed(cut) && structured_parallelism() == 1
          ? size
          : std::clamp<std::size_t>(grain_access::fixed_piece(cut, size), 2, size + 1);
  std::vector<std::optional<T>> carries((size - 1) / block + 1);
  carries.front().emplace(std::move(init));
  tine::parallel_for(1, carries.size(), [&](std::size_t index) {
    carries[index].emplace(passes.total((index - 1) * block, index * block));
  });
  for (std::size_t index = 1; index < carries.size(); ++index) {
    *carries[index] = std::invoke(combine, std::as_const(*carries[index - 1]), *carries[index]);
  }
  tine::parallel_for(0, carries.size(), [&](std::size_t index) {
    passes.write(*carries[index], index * block, std::min(size, (index + 1) * block));
  });
  return advanced(output, size);
}

}  // namespace detail

/// Writes the running totals of [first, last) from `output` on, in parallel, and returns the end of
/// what it wrote.
///
/// The n-th total is `init` combined with the first n elements, as in std::inclusive_scan.
/// `combine(T, T)` must be associative; it need not be commutative, and it must not change an
/// lvalue argument. The output needs random access, and may be the input. Values are grouped
/// differently on a pool of one thread unless `cut` is tine::deterministic or a fixed grain, where
/// 1 is taken as 2.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. Several threads call `combine` at once, and the calls
/// must not wait for each other. After an exception, the calls that have not started are skipped,
/// and the first exception reaches the caller.
template <class Input, class Output, class T, class Combine,
          class = typename std::iterator_traits<Input>::iterator_category,
          class = std::enable_if_t<!std::is_convertible_v<Combine, grain>>>
Output parallel_scan(Input first, Input last, Output output, T init, Combine&& combine,
                     grain cut = {}) {
  static_assert(detail::is_random_access<Output>, "parallel_scan writes by position");
  static_assert(std::is_lvalue_reference_v<decltype(*output)>,
                "elements behind a proxy, as in vector<bool>, cannot be written in parallel");
  constexpr bool fits = std::is_invocable_v<Combine&, const T&, decltype(*first)>;
  static_assert(
      fits,
      "tine: the combine of parallel_scan must take a value of the type of init, and an element.");
  if constexpr (fits) {
    return detail::scan(first, last, output, std::move(init), combine, cut);
  } else {
    return output;
  }
}

/// Writes the running totals of `range` from `output` on, in parallel, and returns the end of what
/// it wrote.
///
/// The n-th total is `init` combined with the first n elements, as in std::inclusive_scan.
/// `combine(T, T)` must be associative; it need not be commutative, and it must not change an
/// lvalue argument. The output needs random access, and may be the input. Values are grouped
/// differently on a pool of one thread unless `cut` is tine::deterministic or a fixed grain, where
/// 1 is taken as 2.
///
/// The work runs on the calling thread and on the work_stealing_pool that this thread belongs to,
/// or on `compute` if it belongs to none. Several threads call `combine` at once, and the calls
/// must not wait for each other. After an exception, the calls that have not started are skipped,
/// and the first exception reaches the caller.
template <class Range, class Output, class T, class Combine, class = detail::iterator_of<Range>>
Output parallel_scan(Range&& range, Output output, T init, Combine&& combine, grain cut = {}) {
  return tine::parallel_scan(std::begin(range), std::end(range), output, std::move(init), combine,
                             cut);
}

}  // namespace tine
