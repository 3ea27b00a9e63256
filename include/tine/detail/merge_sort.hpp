#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#include <tine/detail/first_failure.hpp>
#include <tine/detail/manual_lifetime.hpp>
#include <tine/detail/parallelism.hpp>
#include <tine/parallel_for_chunks.hpp>

namespace tine::detail {

/// A stable parallel merge sort. The elements go back and forth between the range and a buffer of
/// the same size, once for each level.
template <class Iterator, class Compare>
class merge_sort {
 public:
  static void run(Iterator first, Iterator last, Compare& less) {
    const difference size = last - first;
    if (size < 2 || std::is_sorted(first, last, std::ref(less))) {
      return;
    }
    // NOLINTNEXTLINE(*-avoid-c-arrays): a vector would clear it first, on one thread
    const std::unique_ptr<manual_lifetime<element>[]> storage(
        size < smallest_forked ? nullptr
                               : new (std::nothrow)
                                     manual_lifetime<element>[static_cast<std::size_t>(size)]);
    if (storage == nullptr) {
      std::stable_sort(first, last, std::ref(less));
      return;
    }
    auto* const buffer = reinterpret_cast<element*>(storage.get());
    move_to_buffer(first, buffer, size);
    const scope_exit destroy([&] { std::destroy_n(buffer, size); });
    merge_sort sorter(less);
    const algorithm_scope scope;
    sorter.failure_.attempt([&] { sorter.sort(buffer, first, size, true); });
    sorter.failure_.rethrow();
  }

 private:
  using element = typename std::iterator_traits<Iterator>::value_type;
  using difference = typename std::iterator_traits<Iterator>::difference_type;

  // Guesses.
  static constexpr difference largest_inserted = 8;
  static constexpr difference smallest_forked = 1024;
  static constexpr difference smallest_shared_merge = 8192;

  explicit merge_sort(Compare& less) : less_(less) {}

  static void move_to_buffer(Iterator first, element* buffer, difference size) {
    if constexpr (std::is_nothrow_move_constructible_v<element>) {
      tine::parallel_for_chunks(difference{0}, size, [=](difference from, difference to) {
        std::uninitialized_move(first + from, first + to, buffer + from);
      });
    } else {
      std::uninitialized_move(first, first + size, buffer);
    }
  }

  /// Sorts what is in `held`. The result is in `spare` if it `goes_over`, and else in `held`.
  void sort(element* held, Iterator spare, difference size, bool goes_over) {
    if (size <= largest_inserted) {
      goes_over ? insert_each(held, spare, size) : insert_each(held, held, size);
      return;
    }
    const difference half = size / 2;
    const auto sort_left = [=, self = this] { self->sort(held, spare, half, !goes_over); };
    const auto sort_right = [=, self = this] {
      self->sort(held + half, spare + half, size - half, !goes_over);
    };
    if (size < smallest_forked) {
      sort_left();
      sort_right();
    } else if (!join(sort_left, sort_right)) {
      return;
    }
    goes_over ? merge(held, held + half, held + half, held + size, spare)
              : merge(spare, spare + half, spare + half, spare + size, held);
  }

  /// False after a failure.
  template <class Left, class Right>
  bool join(const Left& left, const Right& right) {
    forks_.join([&] { failure_.attempt(left); }, [&] { failure_.attempt(right); });
    return !failure_.has_failed();
  }

  /// An insertion sort. `to` may be `from`.
  template <class Output>
  void insert_each(element* from, Output to, difference size) {
    for (difference next = 0; next < size; ++next) {
      element inserted = std::move(from[next]);
      Output hole = to + next;
      for (; hole != to && less_(inserted, *(hole - 1)); --hole) {
        *hole = std::move(*(hole - 1));
      }
      *hole = std::move(inserted);
    }
  }

  template <class Input, class Output>
  void merge(Input left, Input left_end, Input right, Input right_end, Output output) {
    if ((left_end - left) + (right_end - right) >= smallest_shared_merge) {
      merge_in_halves(left, left_end, right, right_end, output);
      return;
    }
    // It selects and does not branch, so that a random order costs no mispredictions.
    for (; left != left_end && right != right_end; ++output) {
      const bool takes_right = static_cast<bool>(less_(*right, *left));
      *output = std::move(*(takes_right ? right : left));
      right += static_cast<difference>(takes_right);
      left += static_cast<difference>(!takes_right);
    }
    std::move(right, right_end, std::move(left, left_end, output));
  }

  /// Cuts the longer run in the middle, and the other where equal elements keep their order.
  template <class Input, class Output>
  void merge_in_halves(Input left, Input left_end, Input right, Input right_end, Output output) {
    Input left_cut = left + (left_end - left) / 2;
    Input right_cut = right + (right_end - right) / 2;
    if (left_end - left > right_end - right) {
      right_cut = std::partition_point(right, right_end,
                                       [&](auto& each) { return less_(each, *left_cut); });
    } else {
      left_cut = std::partition_point(left, left_end,
                                      [&](auto& each) { return !less_(*right_cut, each); });
    }
    const Output output_cut = output + (left_cut - left) + (right_cut - right);
    join([&] { merge(left, left_cut, right, right_cut, output); },
         [&] { merge(left_cut, left_end, right_cut, right_end, output_cut); });
  }

  Compare& less_;
  const algorithm_forks forks_;
  first_failure failure_;
};

}  // namespace tine::detail
