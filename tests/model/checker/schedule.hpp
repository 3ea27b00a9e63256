#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "checker/vector_clock.hpp"

namespace tine::model {

/// One bit for each thread.
__extension__ using thread_set = unsigned __int128;

constexpr thread_set only(thread_id member) noexcept { return thread_set{1} << member; }

constexpr std::uint64_t low_half(thread_set members) noexcept {
  return static_cast<std::uint64_t>(members);
}

constexpr thread_id first_of(thread_set members) noexcept {
  return static_cast<thread_id>(low_half(members) != 0
                                    ? std::countr_zero(low_half(members))
                                    : 64 + std::countr_zero(low_half(members >> 64U)));
}

constexpr std::size_t size_of(thread_set members) noexcept {
  return static_cast<std::size_t>(std::popcount(low_half(members))) +
         static_cast<std::size_t>(std::popcount(low_half(members >> 64U)));
}

struct thread_choice {
  thread_id current;
  /// The current thread, unless it sleeps or yields. Then the next in turn that can run.
  thread_id by_default;
  thread_set runnable;
  thread_set timed;  ///< Asleep with a deadline. To pick one is to time it out.
};

/// Makes every choice of one execution.
class schedule {
 public:
  virtual ~schedule() = default;

  virtual thread_id pick_thread(const thread_choice& choice) = 0;

  /// A number below `count`, which is at least 2. The default is 0.
  virtual std::size_t pick_number(std::size_t count) = 0;

  /// The same, but a random schedule does not favour the default.
  virtual std::size_t draw(std::size_t count) { return pick_number(count); }

  /// Tells the exhaustive search not to vary the choices so far.
  virtual void keep_choices_so_far() {}

  /// What parse_schedule() makes this schedule from.
  [[nodiscard]] virtual std::string text() const = 0;
};

/// Throws std::invalid_argument.
std::unique_ptr<schedule> parse_schedule(std::string_view text);

/// The default schedule, but for some listed departures.
class planned_schedule final : public schedule {
 public:
  struct departure {
    std::size_t choice;  ///< How many choices come before it.
    std::size_t option;
  };

  explicit planned_schedule(std::vector<departure> plan) : plan_(std::move(plan)) {}

  thread_id pick_thread(const thread_choice& choice) override;
  std::size_t pick_number(std::size_t count) override;
  void keep_choices_so_far() override { std::ranges::fill(option_counts_, 1); }
  [[nodiscard]] std::string text() const override;

  /// How many options each choice so far has had.
  [[nodiscard]] const std::vector<std::uint8_t>& option_counts() const { return option_counts_; }

 private:
  std::vector<departure> plan_;
  std::size_t next_ = 0;
  std::vector<std::uint8_t> option_counts_;
};

/// Runs the foremost thread of a random ranking, and now and then draws a new ranking with that
/// thread last. So a thread can stand still for long at any point, which a fresh draw at every step
/// would hardly ever let it. The seed also sets how often each kind of departure comes.
class random_schedule final : public schedule {
 public:
  explicit random_schedule(std::uint64_t seed);

  thread_id pick_thread(const thread_choice& choice) override;
  std::size_t pick_number(std::size_t count) override;
  std::size_t draw(std::size_t count) override { return random_() % count; }
  [[nodiscard]] std::string text() const override;

 private:
  /// Something that happens once in so many tries, or with zero never.
  using rarity = std::uint64_t;

  bool happens(rarity one_in) { return one_in != 0 && random_() % one_in == 0; }
  rarity draw_from(std::initializer_list<rarity> options);
  [[nodiscard]] thread_id foremost_of(thread_set candidates) const;
  void rank_anew();
  void rank_last(thread_id demoted);

  std::uint64_t seed_;
  std::mt19937_64 random_;
  rarity preemptions_;
  rarity timeouts_;
  rarity other_departures_;
  std::array<std::uint64_t, max_threads> ranks_{};
};

}  // namespace tine::model
