#pragma once

// A fence that one thread runs on behalf of all, so that the others need only a compiler's fence.

namespace tine::detail::platform {

/// False if the system has no such fence, or a seccomp filter might forbid it and the user has not
/// asked for it.
bool prepare_heavy_fence(bool is_asked_for) noexcept;

/// False if this thread has got a seccomp filter since then.
bool may_use_heavy_fence() noexcept;

/// Acts as a full fence on every thread of the process, somewhere between the call and its return.
void heavy_fence() noexcept;

}  // namespace tine::detail::platform
