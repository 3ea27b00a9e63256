#pragma once

#include <tine/cancel_token.hpp>

#include "scheduler/scheduler.hpp"
#include "sync/stop_state.hpp"

namespace tine::detail {

/// A token for work that is running already, which shutdown_now() sets or has set. Nothing does if
/// `runs_on` is null.
inline cancel_token make_token_tied_to(const scheduler* runs_on) {
  cancel_token made = make_cancel_token();
  if (runs_on != nullptr) {
    // shutdown_now() sets the phase and then looks for tokens, so one of the two sees the other.
    token_access::tie(made, runs_on->id);
    if (runs_on->threads.lifecycle.current_phase() == phase::cancelling) {
      token_access::cancel(made);
    }
  }
  return made;
}

}  // namespace tine::detail
