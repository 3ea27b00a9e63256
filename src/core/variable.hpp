#pragma once

#include <chrono>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/strings/numbers.h>

namespace tine::detail {

/// An environment variable that is set and not blank, and the ways to read its value. The spaces
/// and the pair of quotes around the value do not count, nor does letter case except in a path.
/// Each as_ function throws std::invalid_argument, naming the variable and the cause.
class variable {
 public:
  static std::optional<variable> read(const std::string& name);

  [[nodiscard]] const std::string& name() const noexcept { return name_; }

  /// `words` are in lower case.
  [[nodiscard]] bool is_any_of(std::initializer_list<std::string_view> words) const;
  [[nodiscard]] bool is_auto() const { return is_any_of({"auto"}); }
  [[nodiscard]] bool is_on() const { return is_any_of({"on", "true", "yes", "enabled", "1"}); }
  [[nodiscard]] bool is_off() const {
    return is_any_of({"off", "false", "no", "disabled", "none", "0"});
  }

  template <class Number>
  [[nodiscard]] Number as_count() const {
    Number count = 0;
    if (!absl::SimpleAtoi(lowered_, &count)) {
      fail_as_count();
    }
    return count;
  }

  [[nodiscard]] std::chrono::nanoseconds as_duration() const;
  [[nodiscard]] std::size_t as_size() const;
  [[nodiscard]] std::vector<int> as_cpu_list() const;
  [[nodiscard]] bool as_switch() const;
  [[nodiscard]] const std::string& as_path() const noexcept { return text_; }

  /// A signal that a handler can catch and return from.
  [[nodiscard]] int as_signal() const;

  /// The index of the value in `words`. A space or a hyphen may stand for an underscore.
  [[nodiscard]] std::size_t as_one_of(std::span<const char* const> words) const;

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  variable(std::string name, std::string typed, std::string text);

  [[nodiscard]] std::string without_spaces_at_units() const;
  [[noreturn]] void fail_as_count() const;

  std::string name_;
  std::string typed_;
  std::string text_;  // Without the spaces and quotes around it.
  std::string lowered_;
};

}  // namespace tine::detail
