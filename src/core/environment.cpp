#include "core/environment.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <stdexcept>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/time/time.h>

#include "core/signal_names.hpp"
#include "diagnostics/log.hpp"
#include "platform/cpus.hpp"
#include "platform/heavy_fence.hpp"
#include "platform/process.hpp"
#include "platform/scheduling.hpp"

namespace tine::detail {
namespace {

/// One variable that is set, and not blank.
class variable {
 public:
  static std::optional<variable> read(const std::string& name) {
    std::string typed = platform::environment_variable(name).value_or("");
    std::string clean(absl::StripAsciiWhitespace(typed));
    std::ranges::transform(clean, clean.begin(), absl::ascii_tolower);
    if (clean.empty()) {
      return std::nullopt;
    }
    return variable(name, std::move(typed), std::move(clean));
  }

  template <class Number>
  [[nodiscard]] Number as_count() const {
    Number count = 0;
    if (!absl::SimpleAtoi(clean_, &count)) {
      double any_number = 0;
      const bool is_whole = clean_.find_first_not_of("+-0123456789") == std::string::npos &&
                            absl::SimpleAtod(clean_, &any_number);
      fail(is_whole ? "is out of range" : "is not a whole number");
    }
    return count;
  }

  [[nodiscard]] std::chrono::nanoseconds as_duration() const {
    absl::Duration duration;
    if (!absl::ParseDuration(without_spaces_at_units(), &duration)) {
      fail("is not a duration with a unit, such as 250ms or 30s");
    }
    if (duration < absl::ZeroDuration()) {
      fail("is negative");
    }
    return absl::ToChronoNanoseconds(duration);
  }

  [[nodiscard]] std::size_t as_size() const {
    const std::string text = without_spaces_at_units();
    const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    const std::string unit = text.substr(digits);
    std::size_t count = 0;
    std::size_t scale = 1;
    for (const std::string prefix : {"", "k", "m", "g"}) {
      if ((unit == prefix || unit == prefix + "b" || (scale > 1 && unit == prefix + "ib")) &&
          absl::SimpleAtoi(text.substr(0, digits), &count) && count <= SIZE_MAX / scale) {
        return count * scale;
      }
      scale *= 1024;
    }
    fail("is not a size, such as 262144, 256k or 8MiB");
  }

  [[nodiscard]] std::vector<int> as_cpu_list() const {
    std::vector<int> cpus;
    for (const absl::string_view range : absl::StrSplit(clean_, ',')) {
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

  [[nodiscard]] bool as_switch() const {
    bool value = false;
    if (!absl::SimpleAtob(clean_, &value)) {
      fail("is not true or false");
    }
    return value;
  }

  [[nodiscard]] std::optional<int> as_signal() const {
    if (clean_ == "off" || clean_ == "none" || clean_ == "no" || clean_ == "false" ||
        clean_ == "0") {
      return std::nullopt;
    }
    if (clean_ == "1") {
      fail("could mean on or SIGHUP; name the signal, such as USR1 or HUP");
    }
    const std::optional<int> signal = signal_named(clean_);
    if (!signal) {
      fail("is not a signal, such as USR1, SIGQUIT or RTMIN+3");
    }
    if (!can_go_on_after(*signal)) {
      fail("is a signal that a program cannot handle and then go on; use one such as USR1");
    }
    return signal;
  }

  template <class Value>
  [[nodiscard]] Value as_one_of(
      std::initializer_list<std::pair<const char*, Value>> choices) const {
    const std::string word = replace_all(replace_all(clean_, " ", "_"), "-", "_");
    std::string known;
    for (const auto& [spelling, value] : choices) {
      if (word == spelling) {
        return value;
      }
      known.append(known.empty() ? "" : ", ").append(spelling);
    }
    fail("is not one of " + known);
  }

 private:
  variable(std::string name, std::string typed, std::string clean)
      : name_(std::move(name)), typed_(std::move(typed)), clean_(std::move(clean)) {}

  /// Keeps the spaces between digits, so that "1 5s" is refused and not read as 15 seconds.
  [[nodiscard]] std::string without_spaces_at_units() const {
    std::string text;
    bool after_space = false;
    for (const char next : clean_) {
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

  [[noreturn]] void fail(const std::string& cause) const {
    throw std::invalid_argument("tine: " + name_ + "=" + in_quotes(typed_) + " " + cause);
  }

  std::string name_;
  std::string typed_;
  std::string clean_;
};

struct overridable {
  const char* option;
  void (*apply)(const variable&, executor_options&);
};

constexpr std::array<overridable, 11> overridables{{
    {"threads",
     [](const variable& set, executor_options& to) { to.threads = set.as_count<int>(); }},
    {"max_threads",
     [](const variable& set, executor_options& to) { to.max_threads = set.as_count<int>(); }},
    {"keep_alive",
     [](const variable& set, executor_options& to) { to.keep_alive = set.as_duration(); }},
    {"stall_after",
     [](const variable& set, executor_options& to) { to.stall_after = set.as_duration(); }},
    {"stack_size",
     [](const variable& set, executor_options& to) { to.stack_size = set.as_size(); }},
    {"queue_capacity",
     [](const variable& set, executor_options& to) {
       to.queue_capacity = set.as_count<std::size_t>();
     }},
    {"when_full",
     [](const variable& set, executor_options& to) {
       to.when_full = set.as_one_of<when_full>({{"refuse", when_full::refuse},
                                                {"block", when_full::block},
                                                {"run_in_caller", when_full::run_in_caller}});
     }},
    {"block_signals",
     [](const variable& set, executor_options& to) { to.block_signals = set.as_switch(); }},
    {"cpus", [](const variable& set, executor_options& to) { to.cpus = set.as_cpu_list(); }},
    {"nice", [](const variable& set, executor_options& to) { to.nice = set.as_count<int>(); }},
    {"time_slice",
     [](const variable& set, executor_options& to) { to.time_slice = set.as_duration(); }},
}};

std::string variable_for(const tag& name, const overridable& setting) {
  std::string spelling = "tine_" + std::string(name.name()) + "_" + setting.option;
  std::ranges::transform(spelling, spelling.begin(), absl::ascii_toupper);
  return spelling;
}

}  // namespace

settings resolve_for_tag(const tag& name, executor_kind kind, executor_options options) {
  if (options.name.empty()) {
    options.name = name.name();
  }
  option_sources sources;
  for (const overridable& setting : overridables) {
    const std::string variable_name = variable_for(name, setting);
    if (const std::optional<variable> set = variable::read(variable_name)) {
      setting.apply(*set, options);
      sources[setting.option] = variable_name;
    }
  }
  settings resolved = resolve_options(kind, options, sources);
  if (name == latency && !options.time_slice) {
    resolved.time_slice = platform::scheduling::shortest_slice;
  }
  return resolved;
}

std::vector<std::string> variables_of(const tag& name) {
  std::vector<std::string> names;
  names.reserve(overridables.size());
  for (const overridable& setting : overridables) {
    names.push_back(variable_for(name, setting));
  }
  return names;
}

bool read_async_uses_std() {
  const std::optional<variable> set = variable::read("TINE_ASYNC");
  return set && set->as_one_of<bool>({{"pool", false}, {"std", true}});
}

bool prepare_to_hide_forks() {
  enum class use { where_safe, always, never };
  const std::optional<variable> set = variable::read("TINE_MEMBARRIER");
  const use chosen =
      set ? set->as_one_of<use>(
                {{"auto", use::where_safe}, {"on", use::always}, {"off", use::never}})
          : use::where_safe;
  return chosen != use::never && platform::prepare_heavy_fence(chosen == use::always);
}

std::optional<std::chrono::nanoseconds> read_exit_timeout() {
  const std::optional<variable> set = variable::read("TINE_EXIT_TIMEOUT");
  return set ? std::optional(set->as_duration()) : std::nullopt;
}

std::string read_path(const std::string& variable_name) {
  const std::string typed = platform::environment_variable(variable_name).value_or("");
  return std::string(absl::StripAsciiWhitespace(typed));
}

std::optional<std::size_t> read_trace_events() {
  const std::optional<variable> set = variable::read("TINE_TRACE_EVENTS");
  return set ? std::optional(set->as_count<std::size_t>()) : std::nullopt;
}

std::optional<int> read_dump_signal() {
  const std::optional<variable> set = variable::read("TINE_DUMP_SIGNAL");
  return set ? set->as_signal() : std::nullopt;
}

std::optional<std::uint64_t> read_seed() {
  const std::optional<variable> set = variable::read("TINE_SEED");
  return set ? std::optional(set->as_count<std::uint64_t>()) : std::nullopt;
}

}  // namespace tine::detail
