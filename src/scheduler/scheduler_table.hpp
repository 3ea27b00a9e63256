#pragma once

// The memory behind scheduler_index.hpp. The GDB script reads it too.

#include <array>
#include <atomic>
#include <map>
#include <memory>

#include <tine/detail/task.hpp>

#include "sync/per_process.hpp"
#include "sync/sharded_mutex.hpp"

namespace tine::detail {

struct index_entry {
  scheduler* listed;  // Whole until it is removed, even when `owned` has expired.
  std::weak_ptr<scheduler> owned;
};

struct scheduler_index {
  sharded_mutex mutex;
  std::map<executor_id, index_entry> by_id;
  /// Registered schedulers that have been looked up, by their id modulo the size. Release and
  /// acquire, to hand each over.
  std::array<std::atomic<scheduler*>, 16> registered{};
};

inline constinit per_process<scheduler_index> live_schedulers;

}  // namespace tine::detail
