#include "sync/stop_state.hpp"

namespace tine {

bool cancel_token::is_cancelled() const noexcept {
  const bool is_requested = state_ != nullptr && state_->source.stop_requested();
  if (is_requested) {
    detail::sanitizer::acquire(state_.get());  // Pairs with token_access::cancel().
  }
  return is_requested;
}

std::stop_token cancel_token::to_stop_token(
    void (*request_stop)(std::stop_source&)) const noexcept {
  if (state_ == nullptr) {
    return {};
  }
  if (request_stop != nullptr) {
    state_->instrumented_request.store(request_stop);
  }
  static_cast<void>(is_cancelled());  // The sanitizer has not seen a request that came before this.
  return state_->source.get_token();
}

cancel_token detail::make_cancel_token() {
  cancel_token made;
  token_access::state_of(made) = std::make_shared<stop_state>();
  return made;
}

}  // namespace tine
