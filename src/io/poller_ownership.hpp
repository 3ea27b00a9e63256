#pragma once

#include <atomic>

#include <tine/detail/poller.hpp>

namespace tine::detail {

struct worker;

/// A scheduler's poller, and the one place for a worker that waits in it. poller_door
/// has the protocol. Only the holder of the thread set's mutex writes any of this, or reads what is
/// not atomic.
struct poller_ownership {
  /// The poller is open and has no waiter, which counts as queued work. Sequentially consistent,
  /// against the headcount.
  std::atomic<bool> is_unattended{false};
  /// The waiter has been interrupted, and has not yet left.
  std::atomic<bool> is_recalled{false};

  poller* source = nullptr;  ///< From attaching until detaching is through.
  bool is_open = false;      ///< Whether workers may enter it.
  worker* waiter = nullptr;
  int users = 0;  ///< Workers inside it, or inside a handler that it called.
};

}  // namespace tine::detail
