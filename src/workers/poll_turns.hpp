#pragma once

#include <tine/detail/poller.hpp>
#include <tine/detail/timeout.hpp>

#include "threads/worker.hpp"

namespace tine::detail {

/// One worker's visits to its scheduler's poller.
class poll_turns {
 public:
  explicit poll_turns(worker& self) noexcept : self_(self) {}

  /// Whether the worker has run dry, or has gone too long without polling.
  [[nodiscard]] bool is_due() const noexcept;

  /// Runs the handlers that are ready, up to a limit, as a running worker.
  void poll();

  /// Waits in the poller that poller_door::begin_waiting() returned, and ends up a running worker.
  void wait(poller& source);

 private:
  worker& self_;
  clock::time_point next_turn_;
};

}  // namespace tine::detail
