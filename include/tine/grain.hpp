#pragma once

#include <cstddef>
#include <stdexcept>

#include <tine/detail/unwinding.hpp>

namespace tine {
namespace detail {
struct grain_access;
}

/// How finely an algorithm cuts its range. By default it finds that out as it runs.
class grain {
 public:
  constexpr grain() noexcept = default;

  /// Pieces of at most `items`, each run by one thread. This is deterministic too.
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
