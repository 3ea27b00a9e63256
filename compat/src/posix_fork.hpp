#pragma once

#include "access.hpp"

namespace tine::compat::detail {

/// Whether this thread seems to have called POSIX fork where it meant to fork `awaited`.
bool was_posix_fork_called_for(any_task& awaited) noexcept;

/// Throws IllegalStateException, or ends a process that such a call has made.
[[noreturn]] void report_mistaken_posix_fork();

}  // namespace tine::compat::detail
