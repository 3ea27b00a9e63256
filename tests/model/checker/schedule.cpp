#include "checker/schedule.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <utility>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

namespace tine::model {

std::unique_ptr<schedule> parse_schedule(std::string_view text) {
  const std::string whole(text);
  const auto number = [&](absl::string_view digits) {
    std::size_t value = 0;
    if (!absl::SimpleAtoi(digits, &value)) {
      throw std::invalid_argument("the schedule \"" + whole +
                                  "\" is like neither seed:7 nor plan:12.1,40.2");
    }
    return value;
  };
  absl::string_view rest = whole;
  if (!absl::ConsumePrefix(&rest, "plan:")) {
    return std::make_unique<random_schedule>(number(absl::StripPrefix(rest, "seed:")));
  }
  std::vector<planned_schedule::departure> plan;
  for (const absl::string_view entry : absl::StrSplit(rest, ',', absl::SkipEmpty())) {
    const std::pair<absl::string_view, absl::string_view> parts = absl::StrSplit(entry, '.');
    plan.push_back({number(parts.first), number(parts.second)});
  }
  return std::make_unique<planned_schedule>(std::move(plan));
}

thread_id planned_schedule::pick_thread(const thread_choice& choice) {
  thread_set others = (choice.runnable | choice.timed) & ~only(choice.by_default);
  std::size_t option = others == 0 ? 0 : pick_number(size_of(others) + 1);
  if (option == 0) {
    return choice.by_default;
  }
  while (--option > 0) {
    others &= others - 1;
  }
  return first_of(others);
}

std::size_t planned_schedule::pick_number(std::size_t count) {
  const bool is_planned = next_ < plan_.size() && plan_[next_].choice == option_counts_.size();
  option_counts_.push_back(static_cast<std::uint8_t>(count));
  // A plan from another build may ask for an option that is not there.
  return is_planned ? plan_[next_++].option % count : 0;
}

std::string planned_schedule::text() const {
  std::string text = "plan:";
  for (const departure& each : plan_) {
    absl::StrAppend(&text, &each == plan_.data() ? "" : ",", each.choice, ".", each.option);
  }
  return text;
}

// The rarities are guesses, spread so that some seeds suit a short race and some a long one.
random_schedule::random_schedule(std::uint64_t seed)
    : seed_(seed),
      random_(seed),
      preemptions_(draw_from({3, 8, 20, 40, 80, 160})),
      timeouts_(draw_from({0, 0, 30, 200})),
      other_departures_(draw_from({0, 2, 6, 30})) {
  rank_anew();
}

random_schedule::rarity random_schedule::draw_from(std::initializer_list<rarity> options) {
  return std::data(options)[random_() % options.size()];
}

thread_id random_schedule::pick_thread(const thread_choice& choice) {
  if (choice.timed != 0 && happens(timeouts_)) {
    rank_anew();
    return foremost_of(choice.timed);
  }
  const bool can_go_on = (choice.runnable & only(choice.current)) != 0;
  if (can_go_on && (choice.by_default != choice.current || happens(preemptions_))) {
    rank_last(choice.current);
  }
  return foremost_of(choice.runnable);
}

std::size_t random_schedule::pick_number(std::size_t count) {
  return happens(other_departures_) ? 1 + random_() % (count - 1) : 0;
}

std::string random_schedule::text() const { return absl::StrCat("seed:", seed_); }

thread_id random_schedule::foremost_of(thread_set candidates) const {
  auto foremost = first_of(candidates);
  while ((candidates &= candidates - 1) != 0) {
    const auto next = first_of(candidates);
    foremost = ranks_[next] > ranks_[foremost] ? next : foremost;
  }
  return foremost;
}

void random_schedule::rank_anew() {
  std::generate(ranks_.begin(), ranks_.end(), std::ref(random_));
}

void random_schedule::rank_last(thread_id demoted) {
  rank_anew();
  ranks_[demoted] = 0;
}

}  // namespace tine::model
