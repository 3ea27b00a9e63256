// Counts and refuses the process's memory, by standing in for operator new and, unless a
// sanitizer is in use, for mmap.

#pragma once

#include <cstdint>

namespace tine::test {

/// While it lives, one call of operator new in `one_in` fails, at random and on any thread. Calls
/// of mmap are rare, so at least every other one fails. The first `allowed` calls all succeed.
class memory_shortage {
 public:
  explicit memory_shortage(unsigned one_in, int allowed = 0);
  ~memory_shortage();
  memory_shortage(const memory_shortage&) = delete;
  memory_shortage& operator=(const memory_shortage&) = delete;
};

struct memory_counts {
  std::int64_t live_allocations = 0;
  std::int64_t mapped_bytes = 0;  ///< Without the C library's own mappings, such as stacks.
  std::int64_t refused_allocations = 0;
  std::int64_t refused_mappings = 0;
};

memory_counts count_memory();

/// How often this thread has called operator new.
int allocations_of_this_thread();

}  // namespace tine::test
