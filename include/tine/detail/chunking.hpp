// Cuts a range into chunks. A chunk's body may take long to set up, whatever the chunk's size, and
// timing would take that for slow items. So the splitter is given a bounded number of units, and
// not the items. A class here has:
//
//   size()                 the number of units
//   visit(from, to, each)  calls each(first_bound, last_bound) for the chunks of those units

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <tine/detail/indexing.hpp>
#include <tine/detail/parallelism.hpp>
#include <tine/grain.hpp>

namespace tine::detail {

/// The last unit leaves the other threads idle for under 1% of the loop.
inline constexpr std::size_t units_of_line_per_thread = 128;
/// Measured on a stencil: smaller tiles lose more at their edges than they gain in balance.
inline constexpr std::size_t tiles_per_thread = 32;

/// The most items in a unit.
inline std::size_t unit_for(std::size_t items, grain cut, std::size_t units_per_thread) {
  if (grain_access::is_fixed(cut) || items == 0) {
    return grain_access::fixed_piece(cut, items);
  }
  return (items - 1) / (units_per_thread * static_cast<std::size_t>(structured_parallelism())) + 1;
}

inline std::size_t units_in(std::size_t items, std::size_t unit) noexcept {
  return items == 0 ? 0 : (items - 1) / unit + 1;
}

/// With a fixed grain, each unit is a piece.
inline grain in_units(grain cut) { return grain_access::is_fixed(cut) ? grain(1) : cut; }

/// A line of items, whose neighbouring units make one chunk.
template <class Items>
class line_chunks {
 public:
  using bound = decltype(std::declval<const Items&>().bound(0));

  line_chunks(Items items, grain cut)
      : items_(std::move(items)), unit_(unit_for(items_.size(), cut, units_of_line_per_thread)) {}

  [[nodiscard]] std::size_t size() const noexcept { return units_in(items_.size(), unit_); }

  template <class Visit>
  void visit(std::size_t from, std::size_t to, Visit each) const {
    each(items_.bound(from * unit_), items_.bound(to == size() ? items_.size() : to * unit_));
  }

 private:
  Items items_;
  std::size_t unit_;
};

/// The integer points of a box, in tiles. The last dimension's tiles are neighbours.
template <class First, class Last, std::size_t Rank>
class box_chunks {
  using axis = index_span<First, Last>;

 public:
  using bound = std::array<typename axis::index, Rank>;

  box_chunks(const First* first, const Last* last, grain cut)
      : box_chunks(first, last, std::make_index_sequence<Rank>()) {
    std::size_t points = 1;
    for (const axis& each : axes_) {
      if (each.size() == 0) {
        return;
      }
    }
    for (const axis& each : axes_) {
      if (__builtin_mul_overflow(points, each.size(), &points)) {
        throw_invalid_argument("tine: a box has more points than a std::size_t can count");
      }
    }
    shrink_tile_to(unit_for(points, cut, tiles_per_thread));
  }

  [[nodiscard]] std::size_t size() const noexcept { return tiles_; }

  template <class Visit>
  void visit(std::size_t from, std::size_t to, Visit each) const {
    for (; from < to; ++from) {
      bound low{};
      bound high{};
      for (std::size_t rest = from, at = Rank; at-- > 0;) {
        const std::size_t count = units_in(axes_[at].size(), sides_[at]);
        const std::size_t offset = std::exchange(rest, rest / count) % count * sides_[at];
        low[at] = axes_[at][offset];
        high[at] = axes_[at][offset + std::min(sides_[at], axes_[at].size() - offset)];
      }
      each(low, high);
    }
  }

 private:
  template <std::size_t... At>
  box_chunks(const First* first, const Last* last, std::index_sequence<At...> /*axes*/)
      : axes_{axis(first[At], last[At])...}, sides_{axes_[At].size()...} {}

  /// Halves the longest side until the tile is small enough. The last dimension is the one that
  /// lies together in memory, so it stays longer.
  void shrink_tile_to(std::size_t most_points) noexcept {
    constexpr std::size_t last_sides_lead = 64;  // A guess.
    const auto points = [this] {
      std::size_t product = 1;
      for (const std::size_t side : sides_) {
        product *= side;
      }
      return product;
    };
    while (points() > most_points) {
      std::size_t* longest = std::max_element(sides_.data(), &sides_.back());
      if (*longest == 1 || *longest < sides_.back() / last_sides_lead) {
        longest = &sides_.back();
      }
      *longest -= *longest / 2;
    }
    tiles_ = 1;
    for (std::size_t at = 0; at < Rank; ++at) {
      tiles_ *= units_in(axes_[at].size(), sides_[at]);
    }
  }

  std::array<axis, Rank> axes_;
  std::array<std::size_t, Rank> sides_;
  std::size_t tiles_ = 0;
};

template <class First, class Last>
line_chunks<items_for<First, Last>> chunks_between(First first, Last last, grain cut) {
  return {detail::items_between(first, last), cut};
}

template <class First, class Last, std::size_t Rank, class = if_indices<First, Last>>
box_chunks<First, Last, Rank> chunks_between(const std::array<First, Rank>& first,
                                             const std::array<Last, Rank>& last, grain cut) {
  return {first.data(), last.data(), cut};
}

template <class First, class Last>
using chunks_for =
    decltype(detail::chunks_between(std::declval<First>(), std::declval<Last>(), grain()));

}  // namespace tine::detail
