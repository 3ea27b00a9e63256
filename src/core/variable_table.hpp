#pragma once

// Every variable that tine reads. Reading, checking, describing and suggesting a name all go by
// these rows, so a new variable needs only a row, and one in docs/configuration.md.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <tine/executor_options.hpp>

#include "core/settings.hpp"
#include "core/variable.hpp"

namespace tine::detail {

inline constexpr const char* variable_prefix = "TINE_";

/// One of executor_options, and the variable that sets it for each tag.
struct option_row {
  /// TINE_<TAG>_<OPTION>.
  [[nodiscard]] std::string variable_for(std::string_view tag_name) const;

  /// Nothing if that variable is unset, or if only code can set the option.
  [[nodiscard]] std::optional<variable> read_for(std::string_view tag_name) const {
    return apply != nullptr ? variable::read(variable_for(tag_name)) : std::nullopt;
  }

  const char* option;
  void (*apply)(const variable&, executor_options&);  ///< Null if only code can set the option.
  bool (*is_set_in)(const executor_options&);
  std::string (*show)(const settings&);
};

std::span<const option_row> option_rows() noexcept;

/// A variable for the whole process. An empty optional stands for the default.
template <class Value>
struct process_variable {
  /// Throws std::invalid_argument for a bad value.
  [[nodiscard]] std::optional<Value> read() const {
    const std::optional<variable> set = variable::read(name);
    return set ? parse(*set) : std::nullopt;
  }

  const char* name;
  std::optional<Value> (*parse)(const variable&);
  std::string (*show)(const std::optional<Value>&);
};

extern const process_variable<bool> async_variable;  ///< True for `std`.
extern const process_variable<int> dump_signal_variable;
extern const process_variable<std::chrono::nanoseconds> exit_timeout_variable;
extern const process_variable<bool> membarrier_variable;
extern const process_variable<std::string> report_variable;
extern const process_variable<std::uint64_t> seed_variable;
extern const process_variable<std::string> trace_variable;
extern const process_variable<std::size_t> trace_events_variable;

/// A process_variable, whatever its type.
struct process_row {
  const char* name;
  std::string (*read_and_show)();  ///< Throws std::invalid_argument for a bad value.
};

std::span<const process_row> process_rows() noexcept;

}  // namespace tine::detail
