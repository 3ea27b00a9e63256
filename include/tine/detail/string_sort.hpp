#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <string>
#include <utility>

#include <tine/detail/indexing.hpp>
#include <tine/detail/outcome.hpp>
#include <tine/detail/quicksort.hpp>
#include <tine/parallel_for.hpp>

namespace tine::detail {

/// Sorts std::strings in their usual order, seven bytes at a time. Comparing two strings costs two
/// cache misses and a call; this sorts small keys instead, and moves each string only at the end.
/// The whole class is a template, so that only a program that sorts strings has to compile it.
template <class Iterator>
class string_sort {
 public:
  /// False, with the range untouched, if it is too small to gain or there is no spare memory.
  static bool try_run(Iterator first, Iterator last) {
    const auto size = static_cast<std::size_t>(last - first);
    if (size < smallest_keyed) {
      return false;
    }
    // NOLINTBEGIN(*-avoid-c-arrays): a vector would clear them first, on one thread
    const std::unique_ptr<key[]> keys(new (std::nothrow) key[size]);
    const std::unique_ptr<manual_lifetime<std::string>[]> sorted(
        new (std::nothrow) manual_lifetime<std::string>[size]);
    // NOLINTEND(*-avoid-c-arrays)
    if (keys == nullptr || sorted == nullptr) {
      return false;
    }
    tine::parallel_for(0, size, [&](std::size_t index) {
      std::string& text = *advanced(first, index);
      keys[index] = {digit_of(text, 0), &text};
    });
    sort(keys.get(), keys.get() + size, 0);
    tine::parallel_for(0, size, [&](std::size_t index) {
      __builtin_prefetch(keys[std::min(index + prefetch_distance, size - 1)].text);
      sorted[index].construct(std::move(*keys[index].text));
    });
    tine::parallel_for(0, size, [&](std::size_t index) {
      *advanced(first, index) = std::move(sorted[index].get());
      sorted[index].destroy();
    });
    return true;
  }

 private:
  static constexpr std::size_t digit_bytes = 7;
  // Guesses. The depth bounds the recursion on strings that share a very long prefix.
  static constexpr std::size_t smallest_keyed = 64;
  static constexpr std::size_t deepest_keyed = 32 * digit_bytes;
  static constexpr std::size_t prefetch_distance = 16;

  struct key {
    std::uint64_t digit;
    std::string* text;
  };

  /// The bytes from `depth` on, highest first, and then how many of them there are.
  static std::uint64_t digit_of(const std::string& text, std::size_t depth) noexcept {
    const std::size_t count = std::min(text.size() - depth, digit_bytes);
    std::uint64_t digit = count;
    for (std::size_t index = 0; index < count; ++index) {
      digit |= std::uint64_t{static_cast<unsigned char>(text[depth + index])}
               << (8 * (digit_bytes - index));
    }
    return digit;
  }

  /// The strings agree before `depth`, and their keys hold the digit at `depth`.
  static void sort(key* first, key* last, std::size_t depth) {
    auto by_digit = [](const key& left, const key& right) { return left.digit < right.digit; };
    quicksort<key*, decltype(by_digit)>::run(first, last, by_digit);
    sort_ties(first, last, depth + digit_bytes);
  }

  /// Sorts each run of equal digits by what follows from `depth` on.
  static void sort_ties(key* first, key* last, std::size_t depth) {
    if (static_cast<std::size_t>(last - first) < smallest_keyed) {
      sort_few_ties(first, last, depth);
      return;
    }
    key* from = first + (last - first) / 2;
    key* const to = end_of_tie(from, last);
    for (; from != first && (from - 1)->digit == from->digit; --from) {
    }
    algorithm_forks().join([=] { sort_ties(first, from, depth); },
                           [=] {
                             sort_tie(from, to, depth);
                             sort_ties(to, last, depth);
                           });
  }

  /// Each tied string is two cache misses away, so all are sent for before the first is compared.
  static void sort_few_ties(key* first, key* last, std::size_t depth) {
    // Two plain loops: GCC drops a call to a function that only prefetches.
    for (key* next = first; next != last; ++next) {
      if (is_tied(next, first, last)) {
        __builtin_prefetch(next->text);
      }
    }
    for (key* next = first; next != last; ++next) {
      if (is_tied(next, first, last)) {
        __builtin_prefetch(next->text->data());
      }
    }
    while (first != last) {
      key* const from = std::exchange(first, end_of_tie(first, last));
      sort_tie(from, first, depth);
    }
  }

  static bool is_tied(const key* at, const key* first, const key* last) noexcept {
    return (at != first && at[-1].digit == at->digit) ||
           (at + 1 != last && at[1].digit == at->digit);
  }

  static key* end_of_tie(key* from, key* last) noexcept {
    return std::find_if(from, last, [from](const key& next) { return next.digit != from->digit; });
  }

  static void sort_tie(key* first, key* last, std::size_t depth) {
    const auto size = static_cast<std::size_t>(last - first);
    if (size < 2 || static_cast<std::uint8_t>(first->digit) < digit_bytes) {
      return;  // The strings ended within this digit, so they are equal.
    }
    if (size < smallest_keyed || depth > deepest_keyed) {
      auto by_text = [](const key& left, const key& right) { return *left.text < *right.text; };
      quicksort<key*, decltype(by_text)>::run(first, last, by_text);
      return;
    }
    tine::parallel_for(0, size, [=](std::size_t index) {
      first[index].digit = digit_of(*first[index].text, depth);
    });
    sort(first, last, depth);
  }
};

}  // namespace tine::detail
