#pragma once

// How the headers throw and catch. They also compile with -fno-exceptions, and they let through the
// unwinding by which pthread_exit and pthread_cancel end a thread: swallowing that would abort.

#include <exception>
#include <future>
#include <utility>

#include <tine/detail/compiler.hpp>

#ifdef __cpp_exceptions
#define TINE_TRY try
#define TINE_CATCH_ALL catch (...)
#define TINE_RETHROW throw
#else
#define TINE_TRY if (true)
#define TINE_CATCH_ALL else
#define TINE_RETHROW std::terminate()
#endif

namespace tine::detail {

[[noreturn]] TINE_API TINE_COLD void throw_future_error(std::future_errc code);
[[noreturn]] TINE_API TINE_COLD void throw_invalid_argument(const char* message);
[[noreturn]] TINE_API TINE_COLD void throw_logic_error(const char* message);

/// A std::future_error (broken_promise), or std::bad_alloc if there is no memory for one.
TINE_API TINE_COLD std::exception_ptr broken_promise_error() noexcept;

/// A task_cancelled for a task that shutdown_now() found queued, or std::bad_alloc.
TINE_API TINE_COLD std::exception_ptr stopped_error() noexcept;

/// Gives the exception handler an exception that nobody can receive.
TINE_API void report_lost_exception(const std::exception_ptr& error) noexcept;

// The next four are for the handler of a TINE_CATCH_ALL.

/// Whether the handler has caught the thread's end, and not an exception.
TINE_API TINE_COLD bool is_thread_ending() noexcept;

/// The exception that the handler has caught, or broken_promise_error() if the thread is ending.
TINE_API TINE_COLD std::exception_ptr caught_exception() noexcept;

/// The last statement of a handler that keeps what it has caught.
TINE_API TINE_COLD void rethrow_if_thread_is_ending();

/// Reports the caught exception as lost, or rethrows if the thread is ending.
TINE_API TINE_COLD void report_caught_exception();

/// Calls a function when its scope ends, in whichever way.
template <class Fn>
class scope_exit {
 public:
  TINE_ALWAYS_INLINE explicit scope_exit(Fn fn) noexcept : fn_(std::move(fn)) {}
  TINE_ALWAYS_INLINE ~scope_exit() { fn_(); }
  scope_exit(const scope_exit&) = delete;
  scope_exit& operator=(const scope_exit&) = delete;

 private:
  Fn fn_;
};

}  // namespace tine::detail
