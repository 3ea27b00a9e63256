#pragma once

#include <atomic>
#include <cstdint>

#include <tine/detail/compiler.hpp>

namespace tine::detail {

/// How many threads run and search, in one word whose sign tells a forker all it needs to know.
///
///   word = searching * 2^32 + saturated * 2^24 - unwatched * 2^20 + (running - parallelism)
///          - listener * 2^48
///
/// It is negative, and new work must be announced, exactly when nobody is searching, a thread might
/// be had, and either there is room for one more to run or the monitor is asleep; or else when the
/// pool's extension has a listener. Each field counts
/// live threads, of which there are fewer than 2^16, so none can wrap.
///
/// Every access is sequentially consistent. A producer queues work and then reads the word; whoever
/// lowers the word then reads the queues. So one of them sees the other.
class alignas(cache_line) headcount {
 public:
  static constexpr std::int64_t runner = 1;
  static constexpr std::int64_t unwatched = -(std::int64_t{1} << 20);
  static constexpr std::int64_t saturated = std::int64_t{1} << 24;
  static constexpr std::int64_t searcher = std::int64_t{1} << 32;
  static constexpr std::int64_t listener = -(std::int64_t{1} << 48);

  class reading {
   public:
    constexpr explicit reading(std::int64_t word) noexcept : word_(word) {}

    [[nodiscard]] constexpr bool wants_announcements() const noexcept { return word_ < 0; }
    [[nodiscard]] constexpr bool has_listener() const noexcept { return biased() < 0; }
    [[nodiscard]] constexpr bool is_saturated() const noexcept {
      return (biased() & saturated) != 0;
    }
    [[nodiscard]] constexpr int searching() const noexcept {
      return static_cast<int>((biased() & (-listener - 1)) / searcher);
    }
    /// Running threads less the parallelism. Negative when there is room.
    [[nodiscard]] constexpr int surplus() const noexcept {
      return static_cast<int>((biased() & (-unwatched - 1)) - surplus_bias);
    }

   private:
    static constexpr std::int64_t surplus_bias = std::int64_t{1} << 19;
    [[nodiscard]] constexpr std::int64_t biased() const noexcept {
      return word_ - unwatched + surplus_bias;
    }

    std::int64_t word_;
  };

  [[nodiscard]] reading read() const noexcept { return reading(word_.load()); }
  reading add(std::int64_t amount) noexcept { return reading(word_.fetch_add(amount) + amount); }
  [[nodiscard]] const std::atomic<std::int64_t>* word() const noexcept { return &word_; }

  /// How many of the running threads are guests. It changes just after the word does.
  [[nodiscard]] int guests() const noexcept { return guests_.load(); }
  void add_guests(int amount) noexcept { guests_ += amount; }

 private:
  std::atomic<std::int64_t> word_{0};
  std::atomic<int> guests_{0};
};

}  // namespace tine::detail
