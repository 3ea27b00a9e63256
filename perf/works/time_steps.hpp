#pragma once

// Time steps of a 3-point stencil: one loop over the same cells, called again and again from the
// main thread. The size is the number of cells, and times are those of one step. A Peer is built
// from a thread count, and has the for_each of loops.hpp.

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "harness/harness.hpp"
#include "harness/process.hpp"
#include "works/kernels.hpp"
#include "works/loops.hpp"

namespace bench {

/// One round of mix_repeatedly waits for the last, and takes about 4 ns.
inline constexpr unsigned mixes_per_microsecond = 250;

/// Heat that spreads along a rod whose ends are held at zero. With `CellMixes`, each cell also has
/// a source of heat that takes so many mixes to work out.
template <class Peer, unsigned CellMixes>
class rod {
 public:
  /// The main thread works alone for about `gap` after each step.
  rod(settings given, std::chrono::microseconds gap)
      : peer_(given.threads),
        gap_mixes_(static_cast<unsigned>(gap.count()) * mixes_per_microsecond),
        current_(given.size + 2),
        next_(given.size + 2) {}

  /// Enough steps for about 20 ms on one thread. A mix costs about as much as five plain cells.
  [[nodiscard]] std::size_t steps_in_a_run() const {
    const std::size_t cost = current_.size() * (1 + 5 * CellMixes) + 5 * std::size_t{gap_mixes_};
    return std::clamp<std::size_t>(30'000'000 / cost, 2, 2'000);
  }

  void reset() {
    for (std::size_t cell = 1; cell + 1 < current_.size(); ++cell) {
      current_[cell] = static_cast<double>(1 + cell * cell % 1'009);
    }
  }

  /// Returns the result of the serial work.
  std::uint64_t run() {
    std::uint64_t serial_result = 0;
    for (std::size_t left = steps_in_a_run(); left > 0; --left) {
      step();
      if (gap_mixes_ > 0) {
        const auto middle = std::bit_cast<std::uint64_t>(current_[current_.size() / 2]);
        serial_result = mix_repeatedly(serial_result ^ middle, gap_mixes_);
      }
    }
    return serial_result;
  }

  [[nodiscard]] std::uint64_t digest() const { return exact_digest(current_); }

 private:
  void step() {
    const auto update = [from = current_.data(), to = next_.data()](std::size_t left) {
      double heat = 0.25 * from[left] + 0.5 * from[left + 1] + 0.25 * from[left + 2];
      if constexpr (CellMixes > 0) {
        const std::uint64_t source = mix_repeatedly(std::bit_cast<std::uint64_t>(heat), CellMixes);
        heat += static_cast<double>(source >> 60U);
      }
      to[left + 1] = heat;
    };
    peer_.template for_each<shape::repeated>(current_.size() - 2, update);
    current_.swap(next_);
  }

  Peer peer_;
  unsigned gap_mixes_;
  std::vector<double> current_;
  std::vector<double> next_;
};

template <class Peer, unsigned CellMixes = 0>
auto time_steps(std::chrono::microseconds gap = {}, double least_seconds = 0.03) {
  return [=](settings given) {
    const auto cells = std::make_shared<rod<Peer, CellMixes>>(given, gap);
    return timed({[=] { return cells->run(); }, [=] { cells->reset(); },
                  [=] { return cells->digest(); }, cells->steps_in_a_run(), least_seconds});
  };
}

/// The CPU time that the other threads use in the 20 ms after the last step, and their share of a
/// core in the 300 ms after that.
template <class Peer>
sampler after_the_last_step(settings given) {
  return [cells = std::make_shared<rod<Peer, 0>>(given, std::chrono::microseconds(0))] {
    const auto cpu_seconds_during = [](std::chrono::duration<double> pause) {
      const double before = cpu_seconds_of_other_threads();
      std::this_thread::sleep_for(pause);
      return std::max(0.0, cpu_seconds_of_other_threads() - before);
    };
    constexpr std::chrono::duration<double> later{0.3};
    cells->reset();
    cells->run();
    const double spin_seconds = cpu_seconds_during(std::chrono::milliseconds(20));
    const double cpu_share = cpu_seconds_during(later) / later.count();
    return sample{cells->digest(), {{"spin_seconds", spin_seconds}, {"cpu_share", cpu_share}}};
  };
}

template <class Peer>
void add_time_step_works(catalog& works, const std::string& prefix = "") {
  using std::chrono::microseconds;
  // A sample under a CPU quota has to span several of the kernel's periods of 100 ms.
  constexpr double sustained_seconds = 0.3;
  works[prefix + "stencil"] = time_steps<Peer>();
  works[prefix + "stencil_heavy"] = time_steps<Peer, 8>();
  for (const int gap : {10, 100, 1'000}) {
    works[prefix + "stencil_gap_" + std::to_string(gap)] = time_steps<Peer>(microseconds(gap));
  }
  works[prefix + "stencil_sustained"] = time_steps<Peer>(microseconds(100), sustained_seconds);
  works[prefix + "stencil_then_idle"] = after_the_last_step<Peer>;
}

}  // namespace bench
