#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include <tine/detail/compiler.hpp>

namespace tine::detail {

/// How many threads run and search, in one word whose sign tells a forker all it needs to know.
///
/// The word is the sum of the weights below, each times its count or flag, with the parallelism
/// taken off the runners. It is negative, and new work must be announced, exactly when nobody is
/// searching, a thread might be had, and there is room for one more to run or a negative flag is
/// set; or else when the pool's extension has a listener. Each field counts live threads, and has
/// room for more of them than can exist.
///
/// Every access is sequentially consistent. A producer queues work and then reads the word; whoever
/// lowers the word then reads the queues. So one of them sees the other.
class headcount {
 public:
  static constexpr std::int64_t guest = 1;  ///< A guest is a runner too.
  static constexpr std::int64_t runner = std::int64_t{1} << 20;
  static constexpr std::int64_t searcher = std::int64_t{1} << 45;

  enum class flag : std::int64_t {
    unwatched = -(std::int64_t{1} << 42),    ///< A monitor of queued work is asleep.
    kept_places = -(std::int64_t{1} << 43),  ///< Blocked workers may be among the runners.
    saturated = std::int64_t{1} << 44,       ///< No thread can be had.
    listener = -(std::int64_t{1} << 62),
  };

  class reading {
   public:
    constexpr explicit reading(std::int64_t word) noexcept : word_(word) {}

    [[nodiscard]] constexpr bool wants_announcements() const noexcept { return word_ < 0; }
    [[nodiscard]] constexpr bool has(flag asked) const noexcept {
      const auto weight = static_cast<std::int64_t>(asked);
      return weight > 0 ? (fields() & weight) != 0 : (fields() & -weight) == 0;
    }
    [[nodiscard]] constexpr int searching() const noexcept {
      return field(searcher, -static_cast<std::int64_t>(flag::listener));
    }
    /// Running threads less the parallelism. Negative when there is room.
    [[nodiscard]] constexpr int surplus() const noexcept {
      return field(runner, -static_cast<std::int64_t>(flag::unwatched)) - surplus_bias;
    }
    [[nodiscard]] constexpr int guests() const noexcept { return field(guest, runner); }

   private:
    static constexpr int surplus_bias = 1 << 20;

    /// The word with every field moved up so that none is negative, and none borrows from the next.
    [[nodiscard]] constexpr std::int64_t fields() const noexcept {
      return word_ + surplus_bias * runner - static_cast<std::int64_t>(flag::unwatched) -
             static_cast<std::int64_t>(flag::kept_places) -
             static_cast<std::int64_t>(flag::listener);
    }
    [[nodiscard]] constexpr int field(std::int64_t weight, std::int64_t next) const noexcept {
      return static_cast<int>((fields() & (next - 1)) / weight);
    }

    std::int64_t word_;
  };

  [[nodiscard]] reading read() const noexcept { return reading(word_.load()); }
  reading add(std::int64_t amount) noexcept { return reading(word_.fetch_add(amount) + amount); }
  [[nodiscard]] const std::atomic<std::int64_t>* word() const noexcept { return &word_; }

  /// Each returns false, having written nothing, if the flag was that way already.
  bool set(flag changed) noexcept { return change(changed, true); }
  bool clear(flag changed) noexcept { return change(changed, false); }

  /// Relaxed: it tunes searches and batches. The word decides who runs.
  [[nodiscard]] int parallelism() const noexcept {
    return parallelism_.load(std::memory_order_relaxed);
  }

  /// Returns the old one.
  int set_parallelism(int threads) noexcept {
    const int before = parallelism_.exchange(threads);
    add((before - threads) * runner);
    return before;
  }

  /// How many places are free for tasks. Guests take workers' places, but leave half of those to
  /// tasks, which could otherwise starve.
  [[nodiscard]] int room_for_tasks(reading now) const noexcept {
    return std::max(now.guests() - parallelism() / 2, 0) - now.surplus();
  }

  /// Whether a worker should stop at its next task boundary.
  [[nodiscard]] bool is_overfull() const noexcept {
    const reading now = read();
    return now.surplus() > 0 && room_for_tasks(now) < 0;
  }

  /// Whether guests have taken the places in which workers would steal forks.
  [[nodiscard]] bool is_crowded_by_guests() const noexcept {
    const reading now = read();
    return now.guests() > 0 && now.surplus() > 0;
  }

  /// Whether a place is free, and no thread can be had for it.
  [[nodiscard]] bool lacks_a_worker() const noexcept {
    const reading now = read();
    return now.has(flag::saturated) && room_for_tasks(now) > 0;
  }

  /// Whether work that was queued before this reading may need a thread woken for it.
  [[nodiscard]] bool calls_for_waking(reading now) const noexcept {
    return now.wants_announcements() ||
           (now.guests() > 0 && now.searching() == 0 && room_for_tasks(now) > 0);
  }

 private:
  bool change(flag changed, bool wanted) noexcept {
    const auto weight = static_cast<std::int64_t>(changed);
    std::int64_t word = word_.load();
    while (reading(word).has(changed) != wanted) {
      if (word_.compare_exchange_weak(word, wanted ? word + weight : word - weight)) {
        return true;
      }
    }
    return false;
  }

  alignas(cache_line) std::atomic<std::int64_t> word_{0};
  alignas(cache_line) std::atomic<int> parallelism_{0};
};

}  // namespace tine::detail
