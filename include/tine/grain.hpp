#pragma once

/// @file
/// tine::grain and tine::deterministic, which say how finely an algorithm cuts its range.

#include <cstddef>
#include <stdexcept>

#include <tine/detail/unwinding.hpp>

namespace tine {
namespace detail {
struct grain_access;
}

/// How finely an algorithm cuts its range into pieces, each of which one thread runs. By default
/// the algorithm sizes the pieces by timing them as it goes.
class grain {
 public:
  /// Makes the default grain, with which an algorithm sizes its pieces by timing them. The cuts,
  /// and so floating-point results, may then differ between runs.
  constexpr grain() noexcept = default;

  /// Makes a fixed grain, for pieces of at most `items` items.
  ///
  /// The cuts are then the same on every run, for any number of threads. parallel_scan takes 1 as
  /// 2. Throws std::invalid_argument if `items` is 0.
  constexpr explicit grain(std::size_t items) : items_(items), is_fixed_(true) {
    if (items == 0) {
      detail::throw_invalid_argument("tine: a grain is at least 1 item");
    }
  }

 private:
  friend struct detail::grain_access;

  std::size_t items_ = 0;
  bool is_fixed_ = false;
};

namespace detail {

struct grain_access {
  static constexpr grain by_size() noexcept {
    grain cut;
    cut.is_fixed_ = true;
    return cut;
  }

  static constexpr bool is_fixed(grain cut) noexcept { return cut.is_fixed_; }

  /// The most items in a piece of a range of `size`, when the cuts cannot depend on timing.
  static constexpr std::size_t fixed_piece(grain cut, std::size_t size) noexcept {
    // Changing these would change deterministic results.
    constexpr std::size_t fewest_pieces = 256;
    constexpr std::size_t largest_piece = 4096;
    if (cut.items_ != 0) {
      return cut.items_;
    }
    return size / fewest_pieces < largest_piece ? size / fewest_pieces + 1 : largest_piece;
  }
};

}  // namespace detail

/// The grain that cuts a range by the range's size alone. Floating-point results are then the same
/// on every run, for any number of threads.
inline constexpr grain deterministic = detail::grain_access::by_size();

}  // namespace tine
