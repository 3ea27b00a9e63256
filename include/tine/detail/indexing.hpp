#pragma once

#include <cstddef>
#include <iterator>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include <tine/detail/unwinding.hpp>

namespace tine::detail {

template <class First, class Last>
using if_indices = std::enable_if_t<std::is_integral_v<First> && std::is_integral_v<Last>>;

template <class Iterator>
using if_iterator = typename std::iterator_traits<Iterator>::iterator_category;

template <class Range>
using iterator_of = decltype(std::begin(std::declval<Range&>()));

template <class Iterator, class Category>
inline constexpr bool has_category =
    std::is_base_of_v<Category, typename std::iterator_traits<Iterator>::iterator_category>;

template <class Iterator>
inline constexpr bool is_random_access = has_category<Iterator, std::random_access_iterator_tag>;

template <class Iterator>
inline constexpr bool is_multi_pass =
#if defined(__cpp_lib_ranges)
    std::forward_iterator<Iterator> ||  // A view that makes its elements has the input category.
#endif
    has_category<Iterator, std::forward_iterator_tag>;

template <class Iterator>
Iterator advanced(Iterator from, std::size_t count) {
  return from + static_cast<typename std::iterator_traits<Iterator>::difference_type>(count);
}

/// Explains, at compile time, what cannot be sorted.
template <class Iterator, class Compare>
constexpr bool can_sort() {
  using reference = decltype(*std::declval<Iterator&>());
  static_assert(is_random_access<Iterator>, "parallel_sort needs random access");
  static_assert(std::is_lvalue_reference_v<reference>,
                "elements behind a proxy, as in vector<bool>, cannot be written in parallel");
  constexpr bool fits = std::is_invocable_v<Compare&, reference, reference>;
  static_assert(fits,
                "tine: parallel_sort needs a comparison that takes two elements, or elements that "
                "have an operator<.");
  return fits;
}

/// The integers from `first` up to `last`, in the type that the two have in common.
template <class First, class Last>
class index_span {
 public:
  using index = std::common_type_t<First, Last>;

  index_span(First first, Last last) : first_(static_cast<std::size_t>(first)) {
    if constexpr (std::is_unsigned_v<index> && std::is_signed_v<First>) {
      if (first < 0) {
        throw_invalid_argument("tine: a loop with an unsigned end cannot start below 0");
      }
    }
    if constexpr (std::is_unsigned_v<index> && std::is_signed_v<Last>) {
      if (last < 0) {
        return;
      }
    }
    if (static_cast<index>(first) < static_cast<index>(last)) {
      size_ = static_cast<std::size_t>(last) - first_;
    }
  }

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  index operator[](std::size_t offset) const noexcept {
    return static_cast<index>(first_ + offset);
  }

  /// The bound of a chunk, at an offset up to size().
  [[nodiscard]] index bound(std::size_t offset) const noexcept { return (*this)[offset]; }

  /// Counts in the index itself, so that the loop compiles as a hand-written one does.
  template <class Visit>
  void visit(std::size_t from, std::size_t to, Visit each) const {
    const index end = (*this)[to];
    for (index next = (*this)[from]; next != end; ++next) {
      each(index{next});
    }
  }

 private:
  std::size_t first_;  // Modular, so that the widest signed range does not overflow.
  std::size_t size_ = 0;
};

/// A range's elements by position. Without random access it first lists the iterators.
template <class Iterator, bool = is_random_access<Iterator>>
class element_span {
 public:
  element_span(Iterator first, Iterator last)
      : first_(first), size_(last - first > 0 ? static_cast<std::size_t>(last - first) : 0) {}

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  decltype(auto) operator[](std::size_t offset) const { return *advanced(first_, offset); }
  [[nodiscard]] Iterator bound(std::size_t offset) const { return advanced(first_, offset); }

  template <class Visit>
  void visit(std::size_t from, std::size_t to, Visit each) const {
    const Iterator end = advanced(first_, to);
    for (Iterator next = advanced(first_, from); next != end; ++next) {
      each(*next);
    }
  }

 private:
  Iterator first_;
  std::size_t size_;
};

template <class Iterator>
class element_span<Iterator, false> {
  static_assert(is_multi_pass<Iterator>,
                "a single-pass range, such as a stream, cannot be divided");

 public:
  element_span(Iterator first, Iterator last) {
    for (; first != last; ++first) {
      positions_.push_back(first);
    }
    positions_.push_back(last);
  }

  [[nodiscard]] std::size_t size() const noexcept { return positions_.size() - 1; }
  decltype(auto) operator[](std::size_t offset) const { return *positions_[offset]; }
  [[nodiscard]] Iterator bound(std::size_t offset) const { return positions_[offset]; }

  template <class Visit>
  void visit(std::size_t from, std::size_t to, Visit each) const {
    for (; from < to; ++from) {
      each(*positions_[from]);
    }
  }

 private:
  std::vector<Iterator> positions_;
};

/// The items between two bounds, which are integers or iterators.
template <class First, class Last, class = if_indices<First, Last>>
index_span<First, Last> items_between(First first, Last last) {
  return {first, last};
}
template <class Iterator, class = if_iterator<Iterator>>
element_span<Iterator> items_between(Iterator first, Iterator last) {
  return {first, last};
}

template <class First, class Last>
using items_for = decltype(detail::items_between(std::declval<First>(), std::declval<Last>()));

}  // namespace tine::detail
