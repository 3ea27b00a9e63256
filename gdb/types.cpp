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

debugger_types use_the_types() noexcept {
  live_schedulers.find()->by_id.clear();  // This completes the types of what it holds.
  return {};
}

}  // namespace tine::detail
