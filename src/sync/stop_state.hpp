#pragma once

#include <atomic>
#include <memory>
#include <stop_token>

#include <tine/cancel_token.hpp>
#include <tine/detail/sanitizer.hpp>

namespace tine::detail {

struct stop_state {
  ~stop_state() {
    sanitizer::drop_unchecked([this] { source = std::stop_source(std::nostopstate); });
  }

  std::stop_source source;
  /// Set only by a program that has ThreadSanitizer. It carries nothing but itself.
  std::atomic<void (*)(std::stop_source&)> instrumented_request{nullptr};
};

struct token_access {
  static std::shared_ptr<stop_state>& state_of(cancel_token& token) noexcept {
    return token.state_;
  }

  /// Runs the stop callbacks, so the caller must hold no lock.
  static void cancel(const cancel_token& token) noexcept {
    if (stop_state* state = token.state_.get()) {
      sanitizer::release(state);
      const auto request = state->instrumented_request.load();
      request != nullptr ? request(state->source) : static_cast<void>(state->source.request_stop());
    }
  }
};

}  // namespace tine::detail
