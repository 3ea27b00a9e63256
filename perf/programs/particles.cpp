#include "programs/particles.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "works/kernels.hpp"

namespace bench {
namespace {

constexpr double step_seconds = 0.01;
constexpr double gravity = 10;
constexpr double stiffness = 200;

/// Moves along one axis, and bounces off the walls at 0 and `side`.
void advance(double& place, double& speed, double side) {
  const double free_place = place + speed * step_seconds;
  place = std::clamp(free_place, 0.0, std::nextafter(side, 0.0));
  speed = place == free_place ? speed : -speed;
}

}  // namespace

grain_box::grain_box(std::size_t grains)
    : side_(1 + static_cast<std::size_t>(std::sqrt(grains))),
      grains_(grains),
      unsorted_(grains),
      first_in_square_((side_ + 2) * (side_ + 2) + 1) {}

void grain_box::reset() {
  const auto side = static_cast<double>(side_);
  for (std::size_t index = 0; index < size(); ++index) {
    const double height = random_fraction(2 * index);
    grains_[index] = {side * random_fraction(2 * index + 1), side * height * height};
  }
}

std::size_t grain_box::square_of(const grain& one) const {
  return (static_cast<std::size_t>(one.y) + 1) * (side_ + 2) + static_cast<std::size_t>(one.x) + 1;
}

void grain_box::sort_into_grid() {
  grains_.swap(unsorted_);
  std::ranges::fill(first_in_square_, 0);
  for (const grain& one : unsorted_) {
    ++first_in_square_[square_of(one)];
  }
  std::partial_sum(first_in_square_.begin(), first_in_square_.end(), first_in_square_.begin());
  for (const grain& one : unsorted_) {
    grains_[--first_in_square_[square_of(one)]] = one;
  }
}

void grain_box::accelerate(std::size_t index) {
  grain& own = grains_[index];
  const std::size_t square = square_of(own);
  double force_x = 0;
  double force_y = -gravity;
  for (const std::size_t middle : {square - (side_ + 2), square, square + (side_ + 2)}) {
    const std::size_t last = first_in_square_[middle + 2];
    for (std::size_t other = first_in_square_[middle - 1]; other < last; ++other) {
      const double apart_x = own.x - grains_[other].x;
      const double apart_y = own.y - grains_[other].y;
      const double squared = apart_x * apart_x + apart_y * apart_y;
      if (squared > 0 && squared < 1) {
        const double push = stiffness * (1 / std::sqrt(squared) - 1);
        force_x += push * apart_x;
        force_y += push * apart_y;
      }
    }
  }
  own.speed_x += force_x * step_seconds;
  own.speed_y += force_y * step_seconds;
}

void grain_box::move(std::size_t index) {
  grain& own = grains_[index];
  advance(own.x, own.speed_x, static_cast<double>(side_));
  advance(own.y, own.speed_y, static_cast<double>(side_));
}

std::uint64_t grain_box::kinetic_energy(std::size_t index) const {
  const grain& own = grains_[index];
  return static_cast<std::uint64_t>(512 * (own.speed_x * own.speed_x + own.speed_y * own.speed_y));
}

std::uint64_t grain_box::digest() const {
  std::vector<double> places;
  for (const grain& one : grains_) {
    places.insert(places.end(), {one.x, one.y});
  }
  return exact_digest(places);
}

}  // namespace bench
