#pragma once

#include <tine/detail/call.hpp>

namespace tine::detail {

/// Waits for a tine::async call, and gets it a thread if it has none. If the system refuses one,
/// the call runs here where its launch policy allows that. Returns false at once if this thread
/// works for the call's own executor and that is not a stealing pool.
bool await_call(call& awaited);

/// For a call that may run on its waiter, if nobody will be able to ask that waiter to run it. A
/// refusal of its thread then has to come at the launch, as with std::async. False if it has.
bool find_thread_now(call& launched) noexcept;

}  // namespace tine::detail
