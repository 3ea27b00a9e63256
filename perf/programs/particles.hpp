#pragma once

// A simulation: grains that fall in a box and push each other apart. Each time step sorts them into
// a grid on the main thread, and then runs three parallel loops. The size is the number of grains,
// and times are those of one step. A Peer has the for_each and the sum of works/loops.hpp.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "harness/harness.hpp"
#include "works/loops.hpp"

namespace bench {

/// The physics, which every runner shares. Lengths are in diameters of a grain. A grain's update
/// adds in a fixed order, so the outcome is the same to the last bit however a loop is divided.
class grain_box {
 public:
  explicit grain_box(std::size_t grains);

  [[nodiscard]] std::size_t size() const { return grains_.size(); }

  /// Scatters the grains, at rest and more densely towards the floor.
  void reset();

  /// Orders the grains by their square of the grid. It starts each step.
  void sort_into_grid();

  /// Each of these three may run for many grains at once, but not beside another of the three.
  void accelerate(std::size_t index);
  void move(std::size_t index);
  /// In fixed point, so that a total is exact in any order of addition.
  [[nodiscard]] std::uint64_t kinetic_energy(std::size_t index) const;

  [[nodiscard]] std::uint64_t digest() const;

 private:
  struct grain {
    double x = 0;
    double y = 0;
    double speed_x = 0;
    double speed_y = 0;
  };

  [[nodiscard]] std::size_t square_of(const grain& one) const;

  std::size_t side_;
  std::vector<grain> grains_;
  std::vector<grain> unsorted_;
  std::vector<std::size_t> first_in_square_;  // The grid has an empty border of one square.
};

template <class Peer>
sampler particles(settings given) {
  constexpr std::size_t steps = 40;
  const auto peer = std::make_shared<Peer>(given.threads);
  const auto box = std::make_shared<grain_box>(given.size);
  const auto simulate = [peer, &grains = *box] {
    std::uint64_t energy = 0;
    for (std::size_t step = 0; step < steps; ++step) {
      grains.sort_into_grid();
      peer->template for_each<shape::skewed>(
          grains.size(), [&grains](std::size_t index) { grains.accelerate(index); });
      peer->template for_each<shape::uniform>(grains.size(),
                                              [&grains](std::size_t index) { grains.move(index); });
      energy += peer->template sum<shape::uniform>(
          grains.size(), [&grains](std::size_t index) { return grains.kinetic_energy(index); });
    }
    return energy;
  };
  return timed({simulate, [box] { box->reset(); }, [box] { return box->digest(); }, steps});
}

}  // namespace bench
