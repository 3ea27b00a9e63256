#pragma once

#include <atomic>
#include <cstdint>

#include "threads/thread_lock.hpp"
#include "threads/waker.hpp"
#include "threads/worker.hpp"

namespace tine::detail {

/// Sends the threads that tine::async calls are owed.
///
/// A worker that waits for a call which has not started lends its place to a thread that runs that
/// call, and gets it back afterwards. No place is free meanwhile, so no other worker starts on the
/// call's siblings, and a recursion goes depth first.
class call_threads {
 public:
  explicit call_threads(thread_set& set) noexcept : set_(set) {}

  dispatch send(call_assignment assignment) noexcept;

  /// Sends a thread that runs the waiting calls, unless one is searching or doing that already.
  dispatch ensure_a_thread() noexcept;

  /// For a thread that was sent, as it begins.
  call_assignment take_assignment(worker& self) noexcept;

  /// For a thread that has run a lender's call, or has found it started. It is extra afterwards.
  void return_place(worker& self, worker& lender, const call* finished) noexcept;

  /// For a lender, after its wait.
  void reclaim_place(worker& self) noexcept;

  /// Makes a running worker an extra thread, which frees its place.
  void leave_to_its_call(worker& busy) noexcept;

  /// For a thread that is set running, and one that stops.
  void assign(const thread_lock& held, worker& chosen, call_assignment assignment) noexcept;
  void unassign(const thread_lock& held, worker& self) noexcept;

  struct traffic {
    int on_their_way = 0;
    std::uint64_t nested = 0;  ///< Threads that were ever sent by one of this scheduler's own.
  };
  [[nodiscard]] traffic read_traffic() const noexcept;

 private:
  thread_set& set_;
  std::atomic<int> on_their_way_{0};  // Sequentially consistent, though only a hint.
  int draining_ = 0;
  std::uint64_t nested_ = 0;
};

}  // namespace tine::detail
