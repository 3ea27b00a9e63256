#include "programs/spatial_index.hpp"

#include <algorithm>
#include <bit>

#include "works/kernels.hpp"

namespace bench {

index_node::index_node(std::span<point> enclosed) : points(enclosed) {
  if (!points.empty()) {
    low = high = points.front();
  }
  for (const point& one : points) {
    for (std::size_t axis = 0; axis < one.size(); ++axis) {
      low[axis] = std::min(low[axis], one[axis]);
      high[axis] = std::max(high[axis], one[axis]);
    }
  }
}

void index_node::partition() {
  const auto length = [this](std::size_t axis) { return high[axis] - low[axis]; };
  const auto longest = std::ranges::max(std::array<std::size_t, 3>{0, 1, 2}, {}, length);
  std::ranges::nth_element(points, points.begin() + std::ssize(points) / 2, {},
                           [longest](const point& one) { return one[longest]; });
}

std::uint64_t index_node::digest() const {
  std::uint64_t hash = points.size();
  for (const double bound : {low[0], low[1], low[2], high[0], high[1], high[2]}) {
    hash = hash * 31 + std::bit_cast<std::uint64_t>(bound);
  }
  for (const auto& child : children) {
    hash = mix(hash + (child ? child->digest() : 0));
  }
  return hash;
}

std::vector<point> clustered_points(std::size_t count) {
  std::vector<point> points(count);
  for (std::size_t index = 0; index < count; ++index) {
    // Each cluster has half the points of the one before.
    const auto cluster = static_cast<std::size_t>(std::countr_zero(mix(index)));
    for (std::size_t axis = 0; axis < 3; ++axis) {
      points[index][axis] =
          10 * random_fraction(3 * cluster + axis) + random_fraction(count + 3 * index + axis);
    }
  }
  return points;
}

}  // namespace bench
