#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>

#include <tine/detail/requirements.hpp>

namespace tine::detail {

/// The elements of one block that are on the wrong side, by their distance from its outer end.
struct misplaced_elements {
  static constexpr int block = 64;  // As in the paper below, within a factor of two.

  /// It counts and does not branch, so that a random order costs no mispredictions.
  template <class IsMisplaced>
  void find_among(int elements, IsMisplaced is_misplaced) {
    int found = 0;
    for (int offset = 0; offset < elements; ++offset) {
      offsets[static_cast<unsigned>(found)] = static_cast<std::uint16_t>(offset);
      found += is_misplaced(offset) ? 1 : 0;
    }
    size = elements;
    next = offsets.data();
    end = next + found;
  }

  [[nodiscard]] bool is_empty() const noexcept { return next == end; }

  std::array<std::uint16_t, block> offsets;
  const std::uint16_t* next = nullptr;
  const std::uint16_t* end = nullptr;
  int size = 0;
};

/// As std::partition, for elements that are too large to move unless they are misplaced. It tests a
/// block at each end, and then swaps what it found: Edelkamp and Weiss's BlockQuicksort.
template <class Iterator, class Predicate>
Iterator block_partition(Iterator first, Iterator last, Predicate goes_left) {
  using difference = typename std::iterator_traits<Iterator>::difference_type;
  misplaced_elements left;   // NOLINT(*-member-init): offsets is filled before it is read
  misplaced_elements right;  // NOLINT(*-member-init)
  const auto next_block = [](difference untested) {
    return static_cast<int>(std::min<difference>(untested, misplaced_elements::block));
  };
  // The two blocks are at the ends of [first, last), and what lies between them is untested.
  for (difference untested = last - first; untested > 0;) {
    if (left.is_empty()) {
      left.find_among(next_block(right.is_empty() ? untested / 2 : untested),
                      [&](int offset) { return !goes_left(*(first + offset)); });
      untested -= left.size;
    }
    if (right.is_empty()) {
      right.find_among(next_block(untested),
                       [&](int offset) { return goes_left(*(last - 1 - offset)); });
      untested -= right.size;
    }
    for (auto pairs = std::min(left.end - left.next, right.end - right.next); pairs > 0; --pairs) {
      std::iter_swap(first + *left.next++, last - 1 - *right.next++);
    }
    first += left.is_empty() ? left.size : 0;
    last -= right.is_empty() ? right.size : 0;
  }
  // At most one block is left. Its misplaced elements go to its inner end, the innermost first.
  const auto swap_unless_same = [](Iterator one, Iterator other) {
    if (one != other) {
      std::iter_swap(one, other);
    }
  };
  if (!left.is_empty()) {
    while (!left.is_empty()) {
      swap_unless_same(first + *--left.end, --last);
    }
    return last;
  }
  for (; !right.is_empty(); ++first) {
    swap_unless_same(last - 1 - *--right.end, first);
  }
  return first;
}

}  // namespace tine::detail
