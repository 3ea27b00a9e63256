#pragma once

#include <tine/compat/Future.hpp>

namespace tine::compat::detail {

/// Calls `action` on the common pool's delay thread, unless the result is cancelled first.
Ref<Future<>> call_after(Duration delay, Runnable action);

}  // namespace tine::compat::detail
