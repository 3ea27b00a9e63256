#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <type_traits>
#include <utility>

#include <tine/detail/block_partition.hpp>
#include <tine/detail/first_failure.hpp>
#include <tine/detail/parallelism.hpp>

namespace tine::detail {

/// An in-place parallel quicksort. It takes linear time per distinct key on repeated keys, and
/// hands a range to std::sort if its pivots keep being bad, so it is O(n log n) on any input.
template <class Iterator, class Compare>
class quicksort {
 public:
  static void run(Iterator first, Iterator last, Compare& less) {
    const difference size = last - first;
    if (size <= smallest_partitioned) {
      std::sort(first, size > 0 ? last : first, std::ref(less));
      return;
    }
    if (std::is_sorted(first, last, std::ref(less))) {
      return;
    }
    const difference share =
        size > smallest_shared_partition ? size / structured_parallelism() : size;
    quicksort sorter(first, less, std::max(share + 1, smallest_shared_partition));
    int depth_limit = 0;
    for (difference left = size; left > 0; left /= 2) {
      depth_limit += 2;
    }
    const algorithm_scope scope;
    sorter.failure_.attempt([&] { sorter.sort(first, last, depth_limit); });
    sorter.failure_.rethrow();
  }

 private:
  using element = typename std::iterator_traits<Iterator>::value_type;
  using difference = typename std::iterator_traits<Iterator>::difference_type;

  // The first is measured, and the others are guesses.
  static constexpr difference smallest_partitioned = 16;
  static constexpr difference smallest_forked = 512;
  static constexpr difference smallest_shared_partition = 1 << 16;

  /// Such elements are cheaper to move every time than to mispredict a branch about half the time.
  static constexpr bool is_cheap = std::is_trivially_copyable_v<element> &&
                                   std::is_copy_constructible_v<element> && sizeof(element) <= 16;

  quicksort(Iterator begin, Compare& less, difference share)
      : begin_(begin), less_(less), share_(share) {}

  void sort(Iterator first, Iterator last, int depth_left) {
    while (last - first > smallest_partitioned && depth_left-- > 0) {
      std::iter_swap(first, choose_pivot(first, last));
      // The element before the range is an earlier pivot, which nothing here is less than. If this
      // pivot equals it, so does everything that is not greater, and those are in place already.
      if (first != begin_ && !less_(*(first - 1), *first)) {
        first = partition_around(first, last,
                                 [this](auto& item, auto& pivot) { return !less_(pivot, item); });
        continue;
      }
      const Iterator above = partition_around(
          first, last, [this](auto& item, auto& pivot) { return less_(item, pivot); });
      const Iterator pivot = above - 1;
      if (pivot != first) {
        std::iter_swap(first, pivot);
      }
      if (last - first >= smallest_forked) {
        forks_.join([&] { failure_.attempt([&] { sort(first, pivot, depth_left); }); },
                    [&] { failure_.attempt([&] { sort(above, last, depth_left); }); });
        return;
      }
      sort(first, pivot, depth_left);
      first = above;
    }
    std::sort(first, last, std::ref(less_));
  }

  Iterator median(Iterator one, Iterator two, Iterator three) {
    const bool rises = less_(*one, *two);
    const Iterator outer = rises == less_(*one, *three) ? three : one;
    return rises == less_(*two, *three) ? two : outer;
  }

  /// Never `first` itself.
  Iterator choose_pivot(Iterator first, Iterator last) {
    constexpr difference samples = 9;
    const difference step = (last - first - 1) / samples;
    const auto around = [&](difference sample) {
      const Iterator centre = first + sample * step;
      return last - first < samples * samples ? centre
                                              : median(centre - step, centre, centre + step);
    };
    return median(around(2), around(5), around(8));
  }

  /// Partitions all but `*first`, the pivot, and returns where the second part starts.
  template <class GoesLeft>
  Iterator partition_around(Iterator first, Iterator last, GoesLeft goes_left) {
    if constexpr (is_cheap) {
      return partition(first + 1, last, [goes_left, pivot = element(*first)](auto& item) mutable {
        return goes_left(item, pivot);
      });
    } else {
      return partition(first + 1, last,
                       [goes_left, &pivot = *first](auto& item) { return goes_left(item, pivot); });
    }
  }

  /// A range of more than one thread's share is done in halves, or the first few partitions would
  /// bound the speed-up.
  template <class Predicate>
  Iterator partition(Iterator first, Iterator last, Predicate goes_left) {
    if (last - first > share_) {
      const Iterator middle = first + (last - first) / 2;
      std::pair ends(first, middle);
      forks_.join([&] { ends.first = partition(first, middle, goes_left); },
                  [&] { ends.second = partition(middle, last, goes_left); });
      const difference misplaced = std::min(middle - ends.first, ends.second - middle);
      swap_ranges(ends.first, ends.second - misplaced, misplaced);
      return ends.first + (ends.second - middle);
    }
    if constexpr (is_cheap) {
      Iterator boundary = first;
      for (; first != last; ++first) {
        element item = *first;
        const bool is_left = goes_left(item);
        *first = *boundary;
        *boundary = item;
        boundary += static_cast<difference>(is_left);
      }
      return boundary;
    } else {
      return detail::block_partition(first, last, goes_left);
    }
  }

  void swap_ranges(Iterator one, Iterator other, difference count) {
    if (count <= smallest_shared_partition) {
      std::swap_ranges(one, one + count, other);
      return;
    }
    const difference half = count / 2;
    forks_.join([&] { swap_ranges(one, other, half); },
                [&] { swap_ranges(one + half, other + half, count - half); });
  }

  Iterator begin_;
  Compare& less_;
  difference share_;
  const algorithm_forks forks_;
  first_failure failure_;
};

}  // namespace tine::detail
