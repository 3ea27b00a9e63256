#pragma once

#include <array>
#include <atomic>
#include <cstddef>

#include <tine/detail/noted_wait.hpp>

#include "scheduler/scheduler_table.hpp"
#include "sync/simulator.hpp"
#include "waits/wait_shelves.hpp"

namespace tine::detail {

/// What gdb/tine-gdb.py finds in for_debuggers.
struct debugger_roots {
  /// What a dump says of a wait, by wait_subject.
  std::array<const char*, static_cast<std::size_t>(wait_subject::queue_place) + 1> wording;
  const decltype(wait_shelves)* shelves = &wait_shelves;
  const decltype(live_schedulers)* schedulers = &live_schedulers;
  const std::atomic<clock::time_point>* simulated_now = &simulated_time;
};

}  // namespace tine::detail
