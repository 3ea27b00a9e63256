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
};

extern const debugger_types described_for_gdb;
const debugger_types described_for_gdb{};

}  // namespace tine::detail
