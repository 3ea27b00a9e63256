#pragma once

#include <tine/cancel_token.hpp>
#include <tine/detail/future_state.hpp>

#include "admission/queue_tree.hpp"

namespace tine::detail {

/// What a coroutine keeps across its suspensions, if it asks for a token or enters a queue. Only
/// the thread that runs the coroutine, or lets it start, touches this.
struct coroutine_holdings : pooled<coroutine_holdings> {
  /// Makes them at the first call.
  static coroutine_holdings& of(future_base& root) {
    if (root.holdings == nullptr) {
      root.holdings = new coroutine_holdings;
    }
    return *root.holdings;
  }

  cancel_token token;
  queue_place spawned_in;  ///< Until the coroutine ends.
  queue_place resumed_in;  ///< Until then, or until its next resume_on.
};

}  // namespace tine::detail
