#include "core/variable_table.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

#include <absl/strings/ascii.h>

#include <tine/recording.hpp>

#include "core/signal_names.hpp"
#include "text/formatted.hpp"

namespace tine::detail {
namespace {

using std::chrono::nanoseconds;

// Each is in the order of the values that it spells.
constexpr std::array when_full_words{"refuse", "block", "run_in_caller"};
constexpr std::array local_order_words{"newest_first", "oldest_first"};
constexpr std::array async_words{"pool", "std"};

/// `auto` gives nothing, which leaves the choice to tine.
template <class Value, auto Parse>
std::optional<Value> unless_auto(const variable& set) {
  return set.is_auto() ? std::nullopt : std::optional<Value>(std::invoke(Parse, set));
}

nanoseconds parse_duration_or_off(const variable& set) {
  return set.is_off() ? nanoseconds() : set.as_duration();
}

std::optional<std::size_t> parse_capacity(const variable& set) {
  return set.is_any_of({"unbounded", "unlimited"}) ? std::nullopt
                                                   : std::optional(set.as_count<std::size_t>());
}

when_full parse_when_full(const variable& set) {
  return static_cast<when_full>(set.as_one_of(when_full_words));
}

bool parse_async(const variable& set) { return set.as_one_of(async_words) == 1; }

std::optional<bool> parse_membarrier(const variable& set) {
  if (set.is_on() || set.is_off()) {
    return set.is_on();
  }
  if (!set.is_auto()) {
    set.fail("is not one of auto, on, off");
  }
  return std::nullopt;
}

std::optional<int> parse_dump_signal(const variable& set) {
  return set.is_off() ? std::nullopt : std::optional(set.as_signal());
}

std::optional<std::uint64_t> parse_seed(const variable& set) {
  const bool is_none = set.is_auto() || (set.is_off() && !set.is_any_of({"0"}));
  return is_none ? std::nullopt : std::optional(set.as_count<std::uint64_t>());
}

std::optional<std::string> parse_path(const variable& set, const char* usual_name) {
  if (set.is_off()) {
    return std::nullopt;
  }
  return set.is_on() || set.is_auto() ? usual_name : set.as_path();
}

template <class Number>
std::string show_number_or(const std::optional<Number>& number, const char* otherwise) {
  return number ? std::to_string(*number) : otherwise;
}

std::string show_switch(bool value) { return value ? "true" : "false"; }

std::string show_path(const std::optional<std::string>& path) {
  return path ? in_quotes(*path) : "off";
}

std::string show_threads(const settings& of) {
  return std::to_string(of.kind == executor_kind::blocking ? of.min_threads : of.parallelism);
}

std::string show_cpus(const settings& of) {
  if (!of.cpus) {
    return "inherited";
  }
  std::string list;
  for (auto first = of.cpus->begin(); first != of.cpus->end();) {
    auto last = first;
    while (last + 1 != of.cpus->end() && last[1] == *last + 1) {
      ++last;
    }
    list += formatted("%s%d", list.empty() ? "" : ",", *first);
    list += last != first ? formatted("-%d", *last) : "";
    first = last + 1;
  }
  return list;
}

template <auto Option>
constexpr option_row set_by_code(const char* option, std::string (*show)(const settings&)) {
  return {option, nullptr, [](const executor_options& in) { return (in.*Option).has_value(); },
          show};
}

template <auto Option, auto Parse>
constexpr option_row set_by_variable(const char* option, std::string (*show)(const settings&)) {
  option_row row = set_by_code<Option>(option, show);
  row.apply = [](const variable& set, executor_options& to) {
    if (set.is_auto()) {
      (to.*Option).reset();
    } else {
      to.*Option = std::invoke(Parse, set);
    }
  };
  return row;
}

constexpr std::array option_table{
    set_by_variable<&executor_options::threads, &variable::as_count<int>>("threads", show_threads),
    set_by_variable<&executor_options::max_threads, &variable::as_count<int>>(
        "max_threads", [](const settings& of) { return std::to_string(of.max_threads); }),
    set_by_code<&executor_options::min_threads>(
        "min_threads", [](const settings& of) { return std::to_string(of.min_threads); }),
    set_by_variable<&executor_options::keep_alive, &variable::as_duration>(
        "keep_alive", [](const settings& of) { return with_unit(of.keep_alive); }),
    set_by_variable<&executor_options::stall_after, parse_duration_or_off>(
        "stall_after", [](const settings& of) { return with_unit(of.stall_after); }),
    set_by_variable<&executor_options::stack_size, &variable::as_size>(
        "stack_size",
        [](const settings& of) { return show_number_or(of.stack_size, "as std::thread"); }),
    set_by_variable<&executor_options::queue_capacity, parse_capacity>(
        "queue_capacity",
        [](const settings& of) { return show_number_or(of.queue_capacity, "unbounded"); }),
    set_by_variable<&executor_options::when_full, parse_when_full>(
        "when_full",
        [](const settings& of) -> std::string {
          return when_full_words.at(static_cast<std::size_t>(of.when_full));
        }),
    set_by_code<&executor_options::local_order>(
        "local_order",
        [](const settings& of) -> std::string {
          return of.stealing ? local_order_words.at(static_cast<std::size_t>(of.local_order))
                             : "not used";
        }),
    set_by_code<&executor_options::rescue_blocked>("rescue_blocked",
                                                   [](const settings& of) {
                                                     return of.stealing
                                                                ? show_switch(of.rescue_blocked)
                                                                : "not used";
                                                   }),
    set_by_variable<&executor_options::block_signals, &variable::as_switch>(
        "block_signals", [](const settings& of) { return show_switch(of.block_signals); }),
    set_by_variable<&executor_options::cpus, &variable::as_cpu_list>("cpus", show_cpus),
    set_by_variable<&executor_options::nice, &variable::as_count<int>>(
        "nice", [](const settings& of) { return show_number_or(of.nice, "inherited"); }),
    set_by_variable<&executor_options::time_slice, parse_duration_or_off>(
        "time_slice", [](const settings& of) { return with_unit(of.time_slice); }),
};

template <const auto& Variable>
constexpr process_row row_of() {
  return {Variable.name, [] { return Variable.show(Variable.read()); }};
}

}  // namespace

std::string option_row::variable_for(std::string_view tag_name) const {
  std::string name = variable_prefix + std::string(tag_name) + "_" + option;
  std::ranges::transform(name, name.begin(), absl::ascii_toupper);
  return name;
}

std::span<const option_row> option_rows() noexcept { return option_table; }

constexpr process_variable<bool> async_variable{
    "TINE_ASYNC", unless_auto<bool, parse_async>,
    [](const std::optional<bool>& uses_std) -> std::string {
      return async_words.at(uses_std.value_or(false) ? 1 : 0);
    }};

constexpr process_variable<int> dump_signal_variable{
    "TINE_DUMP_SIGNAL", parse_dump_signal,
    [](const std::optional<int>& signal) { return signal ? name_of_signal(*signal) : "off"; }};

constexpr process_variable<nanoseconds> exit_timeout_variable{
    "TINE_EXIT_TIMEOUT", unless_auto<nanoseconds, &variable::as_duration>,
    [](const std::optional<nanoseconds>& timeout) {
      return with_unit(timeout.value_or(default_exit_timeout));
    }};

constexpr process_variable<bool> membarrier_variable{
    "TINE_MEMBARRIER", parse_membarrier, [](const std::optional<bool>& use) -> std::string {
      if (!use) {
        return "auto";
      }
      return *use ? "on" : "off";
    }};

constexpr process_variable<std::string> report_variable{
    "TINE_REPORT", [](const variable& set) { return parse_path(set, "tine-report-%p.html"); },
    show_path};

constexpr process_variable<std::uint64_t> seed_variable{
    "TINE_SEED", parse_seed,
    [](const std::optional<std::uint64_t>& seed) { return show_number_or(seed, "off"); }};

constexpr process_variable<std::string> trace_variable{
    "TINE_TRACE", [](const variable& set) { return parse_path(set, "tine-trace-%p.json"); },
    show_path};

constexpr process_variable<std::size_t> trace_events_variable{
    "TINE_TRACE_EVENTS", unless_auto<std::size_t, &variable::as_count<std::size_t>>,
    [](const std::optional<std::size_t>& events) {
      return std::to_string(events.value_or(recording_options().max_events));
    }};

std::span<const process_row> process_rows() noexcept {
  static constexpr std::array rows{
      row_of<async_variable>(),        row_of<dump_signal_variable>(),
      row_of<exit_timeout_variable>(), row_of<membarrier_variable>(),
      row_of<report_variable>(),       row_of<seed_variable>(),
      row_of<trace_variable>(),        row_of<trace_events_variable>()};
  return rows;
}

}  // namespace tine::detail
