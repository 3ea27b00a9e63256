#pragma once

/// @file
/// tine::async, which takes the place of std::async.

#include <future>

#include <tine/detail/async_function.hpp>
#include <tine/errors.hpp>
#include <tine/registry.hpp>

namespace tine {

/// As the first argument of tine::async, gives the call a new thread, and so new thread-locals.
/// Such a call throws std::system_error if no thread can be started, as std::async does.
inline constexpr detail::fresh_thread_t fresh_thread{};

/// Calls a function on a pooled thread, and returns a std::future of its result, as std::async does
/// on a new thread: `async([target,] [policy,] fn, args...)`.
///
///   std::future<int> area = tine::async(std::launch::async, square, 7);
///
/// `fn` and `args` are copied on the calling thread. The target is a tag, an executor, a task_queue
/// or fresh_thread, and `compute` if there is none. A target can refuse the call by throwing
/// rejected_execution, as it does for submit(). A call without one is never refused in that way.
///
/// The future can be polled and shared, and the last one waits in its destructor. A call runs on
/// its waiter only if it is deferred, or if its policy allows that and the system has refused it a
/// thread. On a stealing pool it gets a thread even if every worker is busy. Unlike a new thread, a
/// pooled one keeps its thread_local values from earlier calls.
///
/// This is an object, so that after `using tine::async` a call does not also find std::async.
inline constexpr detail::async_function async{};

}  // namespace tine
