#pragma once

/// @file
/// tine::tag, the name of a registered executor, and the built-in tags `compute`, `latency` and
/// `io`.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <tine/detail/compiler.hpp>

namespace tine {
namespace detail {

[[noreturn]] TINE_API void throw_bad_tag(std::string_view text, const char* cause);

inline constexpr std::array<std::string_view, 3> built_in_tags{"compute", "latency", "io"};

}  // namespace detail

/// The name of an executor in the registry: a letter, then letters, digits and underscores, 46
/// characters at most. Letter case and surrounding spaces are ignored.
class tag {
 public:
  /// Makes the tag that `text` spells. Throws std::invalid_argument unless that is a letter and
  /// then letters, digits and underscores, 46 characters at most. It does not check that an
  /// executor has this tag.
  constexpr explicit tag(std::string_view text) {
    constexpr std::string_view spaces = " \t\r\n";
    const std::size_t first = text.find_first_not_of(spaces);
    if (first == std::string_view::npos) {
      detail::throw_bad_tag(text, "it is empty");
    }
    for (const char typed : text.substr(first, text.find_last_not_of(spaces) - first + 1)) {
      const char next = typed >= 'A' && typed <= 'Z' ? static_cast<char>(typed - 'A' + 'a') : typed;
      const bool is_letter = next >= 'a' && next <= 'z';
      if (!is_letter && (length_ == 0 || (next != '_' && (next < '0' || next > '9')))) {
        detail::throw_bad_tag(text, "a tag is a letter, then letters, digits and underscores");
      }
      if (length_ == max_length) {
        detail::throw_bad_tag(text, "a tag has at most 46 characters");
      }
      letters_[length_++] = next;
    }
    while (built_in_ < detail::built_in_tags.size() && detail::built_in_tags[built_in_] != name()) {
      ++built_in_;
    }
  }

  /// Returns the tag's text, in lower case. The view lives as long as this tag.
  [[nodiscard]] constexpr std::string_view name() const noexcept {
    return {letters_.data(), length_};
  }

  /// Returns whether two tags have the same name, whatever letter case they were written in.
  friend constexpr bool operator==(const tag& left, const tag& right) noexcept {
    return left.name() == right.name();
  }

  /// Returns whether two tags have different names, letter case aside.
  friend constexpr bool operator!=(const tag& left, const tag& right) noexcept {
    return !(left == right);
  }

 private:
  friend class executor_registry;

  static constexpr std::size_t max_length = 46;

  std::array<char, max_length> letters_{};
  std::uint8_t length_ = 0;
  std::uint8_t built_in_ = 0;  // Its index in built_in_tags, or that array's size.
};

/// The tag of the built-in work_stealing_pool, for CPU-bound work. It is the default for a call
/// that names no target.
inline constexpr tag compute{"compute"};

/// The tag of the built-in fifo_executor, for short, urgent work that must not queue behind the
/// rest.
inline constexpr tag latency{"latency"};

/// The tag of the built-in blocking_executor, for calls that block.
inline constexpr tag io{"io"};

}  // namespace tine
