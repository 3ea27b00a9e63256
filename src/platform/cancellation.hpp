#pragma once

#include <pthread.h>

namespace tine::detail::platform {

/// Puts off a pthread_cancel of this thread. For file access on a user's thread, below a function
/// that is noexcept.
class no_cancellation_scope {
 public:
  no_cancellation_scope() noexcept {
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &outer_state_);
  }
  ~no_cancellation_scope() { pthread_setcancelstate(outer_state_, nullptr); }
  no_cancellation_scope(const no_cancellation_scope&) = delete;
  no_cancellation_scope& operator=(const no_cancellation_scope&) = delete;

 private:
  int outer_state_ = PTHREAD_CANCEL_ENABLE;
};

}  // namespace tine::detail::platform
