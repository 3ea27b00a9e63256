#include "core/name_hints.hpp"

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "core/variable_table.hpp"
#include "text/edit_distance.hpp"
#include "text/formatted.hpp"

namespace tine::detail {
namespace {

// Guesses.
constexpr std::size_t most_slips = 2;
constexpr std::size_t letters_per_slip = 3;
constexpr std::size_t longest_name_to_compare = 80;

constexpr std::size_t prefix_length = std::string_view(variable_prefix).size();

/// Of the variables that it is offered, keeps the first that is nearest to what was typed.
class nearest_variable {
 public:
  /// `word` is the part of `candidate` that `typed` may be a misspelling of.
  void offer(std::string candidate, std::string_view typed, std::string word) {
    std::ranges::transform(word, word.begin(), absl::ascii_toupper);
    const std::size_t slips = edit_distance(typed, word);
    if (slips < slips_ && slips <= word.size() / letters_per_slip) {
      slips_ = slips;
      name_ = std::move(candidate);
    }
  }

  [[nodiscard]] const std::string& name() const noexcept { return name_; }

 private:
  std::string name_;
  std::size_t slips_ = most_slips + 1;
};

/// `typed` is in upper case and lacks the prefix, here and below.
std::string nearest_known_variable(const std::string& typed, std::span<const tag> tags) {
  nearest_variable nearest;
  for (const process_row& row : process_rows()) {
    nearest.offer(row.name, typed, row.name + prefix_length);
  }
  for (const option_row& row : option_rows()) {
    if (row.apply == nullptr) {
      continue;
    }
    for (const tag& known : tags) {
      // Two slips turn any short tag into any other, and "db" is no misspelling of "io".
      const bool is_short = known.name().size() <= 2 * most_slips;
      if (!is_short || absl::StartsWithIgnoreCase(typed, std::string(known.name()))) {
        const std::string candidate = row.variable_for(known.name());
        nearest.offer(candidate, typed, candidate.substr(prefix_length));
      }
    }
    nearest.offer(row.variable_for(compute.name()), typed, row.option);  // The tag was left out.
  }
  return nearest.name();
}

/// Takes the start of `typed` for a tag that the program has yet to add.
std::string nearest_variable_of_new_tag(const std::string& typed) {
  nearest_variable nearest;
  for (std::size_t end = typed.find('_'); end != std::string::npos;
       end = typed.find('_', end + 1)) {
    for (const option_row& row : option_rows()) {
      if (row.apply != nullptr && absl::ascii_isalpha(static_cast<unsigned char>(typed.front()))) {
        nearest.offer(row.variable_for(typed.substr(0, end)), typed.substr(end + 1), row.option);
      }
    }
  }
  return nearest.name();
}

}  // namespace

std::string hint_for_variable(const std::string& name, std::span<const tag> tags) {
  if (name.size() > longest_name_to_compare) {
    return {};
  }
  std::string typed = name.substr(prefix_length);
  std::ranges::transform(typed, typed.begin(), absl::ascii_toupper);
  for (const option_row& row : option_rows()) {
    const auto is_for = [&](const tag& known) {
      return row.variable_for(known.name()) == variable_prefix + typed;
    };
    if (row.apply == nullptr && std::ranges::any_of(tags, is_for)) {
      return formatted("%s can be set only in code", row.option);
    }
  }
  std::string meant = nearest_known_variable(typed, tags);
  if (meant.empty()) {
    meant = nearest_variable_of_new_tag(typed);
  }
  return meant.empty() || meant == name ? "" : formatted("did you mean %s?", meant);
}

}  // namespace tine::detail
