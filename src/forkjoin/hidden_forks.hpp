#pragma once

#include <absl/functional/function_ref.h>

#include "threads/worker.hpp"

namespace tine::detail {

/// If the victim's deque is empty and it may have hidden forks, sees that those are shown. That
/// takes a few microseconds and a heavy fence at most, whatever the victim is doing.
void ask_for_forks(worker& self, worker& victim) noexcept;

/// As show_forks(). If they cannot be shown, takes out the newest that is `wanted`, if any is.
job* show_forks_or_take(fork_context& context, absl::FunctionRef<bool(const job&)> wanted) noexcept;

}  // namespace tine::detail
