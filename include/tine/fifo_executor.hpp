#pragma once

/// @file
/// tine::fifo_executor, the executor that starts tasks in strict arrival order.

#include <tine/detail/compiler.hpp>
#include <tine/executor.hpp>
#include <tine/executor_options.hpp>

namespace tine {

/// An executor that starts tasks strictly in arrival order, whichever thread submits them.
///
/// It runs executor_options::threads tasks at once. A task that waits for a tine future or calls
/// managed_block does not count meanwhile, and a temporary thread runs the next task.
class TINE_API fifo_executor : public executor {
 public:
  /// Makes an executor that starts tasks in arrival order. It starts no thread until it is given
  /// work. Throws std::invalid_argument if an option is out of range.
  explicit fifo_executor(const executor_options& options = {})
      : executor(executor_kind::fifo, detail::options_view(options)) {}
};

}  // namespace tine
