#pragma once

#include <type_traits>
#include <utility>

#include <tine/cancel_token.hpp>
#include <tine/grain.hpp>

namespace tine {

/// The optional last argument of a loop: a grain, a cancel_token, or `{grain, token}`.
///
/// A loop looks at the token before each chunk, each piece of a given grain, or else each 16 items.
/// Once that is cancelled, it skips the rest. If that leaves anything
/// undone, it throws task_cancelled when the running calls have ended.
class loop_options {
 public:
  // NOLINTBEGIN(google-explicit-constructor): it exists to be converted to
  loop_options() noexcept = default;
  template <class Grain, class = std::enable_if_t<std::is_convertible_v<const Grain&, grain>>>
  loop_options(const Grain& cut) : cut_(cut) {}
  loop_options(cancel_token token) noexcept : token_(std::move(token)) {}
  loop_options(grain cut, cancel_token token) noexcept : cut_(cut), token_(std::move(token)) {}
  // NOLINTEND(google-explicit-constructor)

  /// How finely the loop is to cut its range.
  [[nodiscard]] grain cut() const noexcept { return cut_; }

  /// Whether there is a token that could be cancelled.
  [[nodiscard]] bool has_token() const noexcept { return token_.state_ != nullptr; }

  /// Whether there is a token, and it has been cancelled.
  [[nodiscard]] bool is_cancelled() const noexcept { return has_token() && token_.is_cancelled(); }

 private:
  grain cut_;
  cancel_token token_;
};

}  // namespace tine
