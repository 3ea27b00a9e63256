#pragma once

/// @file
/// tine::loop_options, the optional last argument of the parallel loops.

#include <type_traits>
#include <utility>

#include <tine/cancel_token.hpp>
#include <tine/grain.hpp>

namespace tine {

/// The optional last argument of a parallel loop: a grain, a cancel_token, or `{grain, token}`.
///
/// A loop checks the token before each chunk, before each piece of a fixed grain, or otherwise
/// every 16 items. Once the token is cancelled, the loop skips the rest. If that leaves anything
/// undone, it throws task_cancelled when the running calls have ended.
class loop_options {
 public:
  // NOLINTBEGIN(google-explicit-constructor): it exists to be converted to
  /// Makes the options of a loop that sizes its own pieces and cannot be cancelled.
  loop_options() noexcept = default;

  /// Makes the options of a loop that is cut by the grain `cut` and cannot be cancelled.
  template <class Grain, class = std::enable_if_t<std::is_convertible_v<const Grain&, grain>>>
  loop_options(const Grain& cut) : cut_(cut) {}

  /// Makes the options of a loop that sizes its own pieces, and stops when `token` is cancelled.
  loop_options(cancel_token token) noexcept : token_(std::move(token)) {}

  /// Makes the options of a loop that is cut by the grain `cut`, and stops when `token` is
  /// cancelled.
  loop_options(grain cut, cancel_token token) noexcept : cut_(cut), token_(std::move(token)) {}
  // NOLINTEND(google-explicit-constructor)

  /// Returns the grain, which says how finely the loop is to cut its range.
  [[nodiscard]] grain cut() const noexcept { return cut_; }

  /// Returns whether these options hold a token that could be cancelled.
  [[nodiscard]] bool has_token() const noexcept { return token_.state_ != nullptr; }

  /// Returns whether these options hold a token, and it has been cancelled.
  [[nodiscard]] bool is_cancelled() const noexcept { return has_token() && token_.is_cancelled(); }

 private:
  grain cut_;
  cancel_token token_;
};

}  // namespace tine
