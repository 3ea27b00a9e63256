// This is never linked. tine-gdb.py loads its object file for the types that it describes.

#include "dump/for_debuggers.hpp"
#include "scheduler/scheduler.hpp"
#include "workers/blocked_thread.hpp"

namespace tine::detail {

struct debugger_types {
  const debugger_roots* roots;
  const blocked_thread* thread;
  const future_base* future;
  const scheduler* pool;
  const wait_segment* segment;
  decltype(scheduler_index::by_id)::const_pointer listing;
};

/// It completes the types that the index holds. Being inline and unused, it leaves no code.
inline void complete_the_index() noexcept { live_schedulers.find()->by_id.clear(); }

extern const debugger_types described_for_gdb;
const debugger_types described_for_gdb{};

}  // namespace tine::detail
