#pragma once

#include <cstdint>
#include <initializer_list>

namespace tine::test {

/// Random choices from one word of state (SplitMix64), so that each task can carry its own.
class dice {
 public:
  explicit dice(std::uint64_t seed = 0) : state_(seed) {}

  /// Dice whose throws do not depend on when these are thrown again.
  dice split() { return dice(next()); }

  /// From `least` to `most`, both included.
  int between(int least, int most) {
    return least + static_cast<int>(next() % static_cast<std::uint64_t>(most - least + 1));
  }

  /// From 1 to `most`, with each doubling about as likely as any other.
  int scaled_up_to(int most) {
    while (most > 1 && !one_in(3)) {
      most /= 2;
    }
    return between(most / 2 + 1, most);
  }

  bool one_in(int odds) { return between(1, odds) == 1; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
  }

 private:
  std::uint64_t next() {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
  }

  std::uint64_t state_;
};

}  // namespace tine::test
