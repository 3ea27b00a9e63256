#include "works/kernels.hpp"

#include <bit>

namespace bench {
namespace {

template <class Make>
auto generate(std::size_t count, Make make) {
  std::vector<decltype(make(count))> elements;
  elements.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    elements.push_back(make(index));
  }
  return elements;
}

}  // namespace

std::uint64_t mix_repeatedly(std::uint64_t value, unsigned rounds) {
  for (unsigned round = 0; round < rounds; ++round) {
    value = mix(value);
  }
  return value;
}

std::vector<double> random_matrix(std::size_t side, std::uint64_t seed) {
  return generate(side * side,
                  [=](std::size_t index) { return static_cast<double>(mix(index + seed) >> 60U); });
}

std::vector<std::int32_t> random_integers(std::size_t count) {
  return generate(count,
                  [](std::size_t index) { return static_cast<std::int32_t>(mix(index) >> 33U); });
}

std::vector<std::string> random_strings(std::size_t count) {
  return generate(count, [](std::size_t index) { return std::to_string(mix(index)); });
}

std::uint64_t exact_digest(const std::vector<double>& numbers) {
  std::uint64_t hash = 0;
  for (const double number : numbers) {
    hash = hash * 31 + std::bit_cast<std::uint64_t>(number);
  }
  return hash;
}

}  // namespace bench
