#pragma once

#include "core/settings.hpp"
#include "platform/thread.hpp"

namespace tine::detail {

/// Applies an executor's settings to the traits of its threads. Call it on the first user's thread,
/// whose signal mask the workers get.
void set_thread_traits(const settings& config, platform::thread_traits& workers,
                       platform::thread_traits& monitor);

}  // namespace tine::detail
