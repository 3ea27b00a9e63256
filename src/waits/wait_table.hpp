#pragma once

// Lists the waits of coroutines and threads, so that a dump can find them. It has no lock:
// docs/architecture.md has the protocol.

#include <absl/functional/function_ref.h>

#include <tine/detail/noted_wait.hpp>

namespace tine::detail {

/// Notes the time in `wait`, and lists it. Without the memory for that, it stays unlisted.
void list_wait(noted_wait& wait) noexcept;

/// Call it once after list_wait(). It waits for a visit that is reading this very wait.
void unlist_wait(noted_wait& wait) noexcept;

/// Visits each wait that stays listed throughout, and perhaps some others. The wait cannot end
/// during its visit, so that should be brief.
void visit_waits(absl::FunctionRef<void(const noted_wait&, const void* slot)> visit);

/// In the child of a fork(). Its own waits can still be unlisted.
void forget_waits_of_parent() noexcept;

}  // namespace tine::detail
