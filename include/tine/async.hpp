#pragma once

#include <future>

#include <tine/detail/async_function.hpp>
#include <tine/errors.hpp>
#include <tine/registry.hpp>

namespace tine {

/// As the first argument of tine::async, gives the call a new thread, and so new thread-locals.
inline constexpr detail::fresh_thread_t fresh_thread{};

/// std::async on pooled threads: `async([target,] [policy,] fn, args...)`.
///
/// The target is a tag, an executor or fresh_thread, and `compute` if there is none. The result is
/// a real std::future: it can be polled and shared, and the last one waits in its destructor. A
/// call runs on its waiter only if it is deferred, or if its policy allows that and the system has
/// refused it a thread. On a stealing pool it gets a thread even if every worker is busy. Unlike
/// std::async, a pooled thread keeps its thread_local values.
///
/// This is an object, so that after `using tine::async` a call does not also find std::async.
inline constexpr detail::async_function async{};

}  // namespace tine
