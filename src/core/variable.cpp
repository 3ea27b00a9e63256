#include "core/variable.hpp"

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/time/time.h>

#include "core/signal_names.hpp"
#include "platform/cpus.hpp"
#include "platform/process.hpp"
#include "text/formatted.hpp"

namespace tine::detail {
namespace {

bool is_quote(char symbol) { return symbol == '"' || symbol == '\''; }

/// Docker's --env-file, for one, passes on the quotes that a shell would take off.
absl::string_view without_wrapping(absl::string_view typed) {
  const absl::string_view text = absl::StripAsciiWhitespace(typed);
  const bool is_quoted = text.size() >= 2 && is_quote(text.front()) && text.back() == text.front();
  return is_quoted ? absl::StripAsciiWhitespace(text.substr(1, text.size() - 2)) : text;
}

}  // namespace

std::optional<variable> variable::read(const std::string& name) {
  std::string typed = platform::environment_variable(name).value_or("");
  std::string text(without_wrapping(typed));
  if (text.empty()) {
    return std::nullopt;
  }
  return variable(name, std::move(typed), std::move(text));
}

variable::variable(std::string name, std::string typed, std::string text)
    : name_(std::move(name)), typed_(std::move(typed)), text_(std::move(text)), lowered_(text_) {
  std::ranges::transform(lowered_, lowered_.begin(), absl::ascii_tolower);
}

bool variable::is_any_of(std::initializer_list<std::string_view> words) const {
  return std::ranges::find(words, std::string_view(lowered_)) != words.end();
}

std::chrono::nanoseconds variable::as_duration() const {
  absl::Duration duration;
  if (!absl::ParseDuration(without_spaces_at_units(), &duration)) {
    fail("is not a duration with a unit, such as 250ms or 30s");
  }
  if (duration < absl::ZeroDuration()) {
    fail("is negative");
  }
  return absl::ToChronoNanoseconds(duration);
}

std::size_t variable::as_size() const {
  const std::string text = without_spaces_at_units();
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string unit = text.substr(digits);
  std::size_t count = 0;
  std::size_t scale = 1;
  for (const std::string prefix : {"", "k", "m", "g"}) {
    const bool is_this_unit = unit == prefix || unit == prefix + "b" ||
                              (scale > 1 && (unit == prefix + "i" || unit == prefix + "ib"));
    if (is_this_unit && absl::SimpleAtoi(text.substr(0, digits), &count) &&
        count <= SIZE_MAX / scale) {
      return count * scale;
    }
    scale *= 1024;
  }
  fail("is not a size, such as 262144, 256k or 8MiB");
}

std::vector<int> variable::as_cpu_list() const {
  std::vector<int> cpus;
  for (const absl::string_view range : absl::StrSplit(lowered_, ',')) {
    const std::vector<absl::string_view> ends = absl::StrSplit(range, absl::MaxSplits('-', 1));
    int first = 0;
    int last = 0;
    if (!absl::SimpleAtoi(ends.front(), &first) || !absl::SimpleAtoi(ends.back(), &last) ||
        first > last) {
      fail("is not a list of CPUs, such as 0-3,6");
    }
    if (last >= platform::cpu_mask::capacity) {
      fail("is out of range");
    }
    for (int cpu = first; cpu <= last; ++cpu) {
      cpus.push_back(cpu);
    }
  }
  return cpus;
}

bool variable::as_switch() const {
  bool value = is_on();
  if (!value && !is_off() && !absl::SimpleAtob(lowered_, &value)) {
    fail("is not true or false");
  }
  return value;
}

int variable::as_signal() const {
  if (lowered_ == "1") {
    fail("could mean on or SIGHUP; name the signal, such as USR1 or HUP");
  }
  const std::optional<int> signal = signal_named(lowered_);
  if (!signal) {
    fail("is not a signal, such as USR1, SIGQUIT or RTMIN+3");
  }
  if (!can_go_on_after(*signal)) {
    fail("is a signal that a program cannot handle and then go on; use one such as USR1");
  }
  return *signal;
}

std::size_t variable::as_one_of(std::span<const char* const> words) const {
  const std::string word = replace_all(replace_all(lowered_, " ", "_"), "-", "_");
  std::string known;
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (word == words[index]) {
      return index;
    }
    known.append(known.empty() ? "" : ", ").append(words[index]);
  }
  fail("is not one of " + known);
}

/// Keeps the spaces between digits, so that "1 5s" is refused and not read as 15 seconds.
std::string variable::without_spaces_at_units() const {
  std::string text;
  bool after_space = false;
  for (const char next : lowered_) {
    if (next == ' ' || next == '\t') {
      after_space = true;
      continue;
    }
    const auto is_letter = [](char symbol) { return symbol >= 'a' && symbol <= 'z'; };
    if (std::exchange(after_space, false) && is_letter(next) == is_letter(text.back())) {
      text += ' ';
    }
    text += next;
  }
  return text;
}

void variable::fail_as_count() const {
  double any_number = 0;
  const bool is_whole = lowered_.find_first_not_of("+-0123456789") == std::string::npos &&
                        absl::SimpleAtod(lowered_, &any_number);
  fail(is_whole ? "is out of range" : "is not a whole number");
}

void variable::fail(const std::string& cause) const {
  const bool has_lone_quote =
      std::ranges::count(text_, '"') % 2 != 0 || std::ranges::count(text_, '\'') % 2 != 0;
  throw std::invalid_argument(formatted("tine: %s=%s %s%s", name_, in_quotes(typed_), cause,
                                        has_lone_quote ? "; it has an unmatched quote" : ""));
}

}  // namespace tine::detail
