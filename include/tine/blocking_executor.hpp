#pragma once

/// @file
/// tine::blocking_executor, the executor for calls that block.

#include <tine/detail/compiler.hpp>
#include <tine/executor.hpp>
#include <tine/executor_options.hpp>

namespace tine {

/// An executor for calls that block, which starts tasks in arrival order.
///
/// A task that finds no idle thread gets a new one, up to `max_threads`. Threads beyond `threads`
/// end after `keep_alive` without work.
class TINE_API blocking_executor : public executor {
 public:
  /// Makes an executor for calls that block. It starts no thread until it is given work. Throws
  /// std::invalid_argument if an option is out of range.
  explicit blocking_executor(const executor_options& options = {})
      : executor(executor_kind::blocking, detail::options_view(options)) {}
};

}  // namespace tine
