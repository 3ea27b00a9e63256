#pragma once

#include <atomic>
#include <memory>
#include <stop_token>

#include <tine/cancel_token.hpp>
#include <tine/detail/context.hpp>
#include <tine/detail/intrusive_list.hpp>
#include <tine/detail/sanitizer.hpp>
#include <tine/detail/task.hpp>

namespace tine::detail {

struct tied_tokens;

struct stop_state : list_node<>, std::enable_shared_from_this<stop_state> {
  ~stop_state();

  std::stop_source source;
  const context_snapshot context;  ///< That of the work, for its stop callbacks.
  /// Set only by a program that has ThreadSanitizer. It carries nothing but itself.
  std::atomic<void (*)(std::stop_source&)> instrumented_request{nullptr};

  // Set once, by token_access::tie().
  tied_tokens* listed_in = nullptr;
  executor_id tied_to = executor_id::none;
};

struct token_access {
  static std::shared_ptr<stop_state>& state_of(cancel_token& token) noexcept {
    return token.state_;
  }

  static bool can_be_cancelled(const cancel_token& token) noexcept {
    return token.state_ != nullptr;
  }

  /// Has cancel_all_tied_to() reach a new token for as long as it lives. Does nothing for one that
  /// cannot be cancelled.
  static void tie(const cancel_token& token, executor_id runs_on);
  static void cancel_all_tied_to(executor_id stopped) noexcept;

  /// Runs the stop callbacks, so the caller must hold no lock.
  static void cancel(const cancel_token& token) noexcept {
    if (stop_state* state = token.state_.get()) {
      const context_scope in_works_context(state->context);
      sanitizer::release(state);
      const auto request = state->instrumented_request.load();
      request != nullptr ? request(state->source) : static_cast<void>(state->source.request_stop());
    }
  }
};

}  // namespace tine::detail
