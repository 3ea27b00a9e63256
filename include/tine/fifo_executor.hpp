#pragma once

#include <tine/detail/compiler.hpp>
#include <tine/executor.hpp>
#include <tine/executor_options.hpp>

namespace tine {

/// An executor that starts tasks strictly in arrival order, whichever thread submits them.
///
/// It runs `threads` tasks at once. A task that waits on a tine future or calls managed_block
/// gives up its place meanwhile, to a temporary thread.
class TINE_API fifo_executor : public executor {
 public:
  explicit fifo_executor(const executor_options& options = {})
      : executor(executor_kind::fifo, detail::options_view(options)) {}
};

}  // namespace tine
