#pragma once

#include <tine/compat/Thread.hpp>
#include <tine/compat/detail/wait_lock.hpp>

namespace tine::compat::detail {

/// The calling thread's object, which is made at the first call.
Thread& current_thread();

/// Null if it has not been made.
Thread* current_thread_if_known() noexcept;

/// Makes `thread` the calling thread's object, until the thread ends.
void become(Ref<Thread> thread);

/// Ends the life of the calling thread's object, if it has one.
void forget_own_object() noexcept;

/// Hands `error` to the calling thread's handler, or else to the process's.
void report_uncaught(const Throwable& error) noexcept;

}  // namespace tine::compat::detail
