#pragma once

#include "access.hpp"

namespace tine::compat::detail {

/// Call before blocking for `awaited` with no timeout. Throws IllegalStateException if this thread
/// seems to have called POSIX fork where it meant to fork that task.
void refuse_if_posix_fork_was_meant(any_task& awaited);

}  // namespace tine::compat::detail
