#pragma once

// The arithmetic inside the works. The Rust and Java runners do the same, and the checks prove it.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace bench {

/// One step of the SplitMix64 generator.
constexpr std::uint64_t mix(std::uint64_t value) {
  value += 0x9e3779b97f4a7c15;
  value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27U)) * 0x94d049bb133111eb;
  return value ^ (value >> 31U);
}

/// A number from 0 up to 1.
constexpr double random_fraction(std::uint64_t seed) {
  return static_cast<double>(mix(seed) >> 11U) * 0x1p-53;
}

std::uint64_t mix_repeatedly(std::uint64_t value, unsigned rounds);

/// An item whose cost halves with each 32nd of the range, from 1,025 mixes down to one.
inline std::uint64_t skewed_item(std::size_t index, std::size_t count) {
  return mix_repeatedly(index, 1 + (1024U >> (index * 32 / count)));
}

/// Small whole numbers, so that a product is exact in any order of addition.
std::vector<double> random_matrix(std::size_t side, std::uint64_t seed);
std::vector<std::int32_t> random_integers(std::size_t count);
std::vector<std::string> random_strings(std::size_t count);

/// A hash that depends on every element and on their order.
template <class Range>
std::uint64_t digest(const Range& elements) {
  std::uint64_t hash = 0;
  for (const auto& element : elements) {
    if constexpr (requires { element.begin(); }) {
      hash = hash * 31 + digest(element);
    } else {
      hash = hash * 31 + static_cast<std::uint64_t>(element);
    }
  }
  return hash;
}

/// The same, of every bit of each number.
std::uint64_t exact_digest(const std::vector<double>& numbers);

}  // namespace bench
