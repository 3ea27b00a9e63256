#pragma once

#include <algorithm>
#include <coroutine>

#include <absl/container/inlined_vector.h>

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

  [[nodiscard]] bool has_place_in(const queue_node& queue) const noexcept {
    return spawned_in.queue() == &queue || std::ranges::any_of(visits, [&queue](const visit& each) {
             return each.place.queue() == &queue;
           });
  }

  /// A place that one coroutine of the chain keeps until it ends, or until its next resume_on.
  struct visit {
    std::coroutine_handle<> visitor;
    queue_place place;
  };

  cancel_token token;
  queue_place spawned_in;                ///< Until the outermost coroutine ends.
  absl::InlinedVector<visit, 1> visits;  ///< The outermost visitor's comes first.
};

}  // namespace tine::detail
