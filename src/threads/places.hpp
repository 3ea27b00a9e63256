#pragma once

#include <cstdint>

#include "threads/thread_lock.hpp"
#include "threads/worker.hpp"

namespace tine::detail {

/// Keeps the headcount and the victim list in step with what each thread does. A running thread
/// has one of the pool's `parallelism` places.
///
/// A worker that blocks while no work is queued keeps its place, and so writes nothing that other
/// workers use. The headcount's kept_places flag makes whoever next queues work free such places.
class places {
 public:
  explicit places(thread_set& set) noexcept : set_(set) {}

  /// For a thread that is set running from idle, and one that goes back.
  void activate(const thread_lock& held, worker& chosen, call_assignment assignment) noexcept;
  void deactivate(const thread_lock& held, worker& self, bool searching) noexcept;

  void begin_block(worker& self) noexcept;
  void end_block(worker& self) noexcept;

  /// False if the flag was not set. Otherwise the caller must see to the invariant.
  bool free_kept_places() noexcept;

  /// Stops counting a sleeping worker as running. False if it was not.
  bool rescue(worker& sleeper) noexcept;
  void reinstate(worker& woken) noexcept;

  /// Counts a worker again if it was rescued, and lists it again if it was unlisted.
  void restore(worker& self) noexcept;
  void restore(const thread_lock& held, worker& self) noexcept;

  /// Frees the caller's place, and has it filled if work is queued.
  void give_up(const worker& self) noexcept;

 private:
  bool try_keep(worker& self) noexcept;
  void enlist(const thread_lock& held, worker& listed) noexcept;
  void unlist_stopped_workers(const thread_lock& held) noexcept;
  void note_stranded_work(const worker& stopped) noexcept;

  thread_set& set_;
};

}  // namespace tine::detail
