#pragma once

#include <tine/detail/call.hpp>

namespace tine::detail {

/// Waits for a tine::async call, and gets it a thread if it has none. If the system refuses one,
/// the call runs here where its launch policy allows that. Returns false at once if this thread
/// works for the call's own executor and that is not a stealing pool.
bool await_call(call& awaited);

}  // namespace tine::detail
