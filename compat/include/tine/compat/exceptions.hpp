#pragma once

/// @file
/// Java's exception classes, as tine::compat throws them.

#include <exception>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include <tine/detail/compiler.hpp>

namespace tine::compat {

/// An exception of any type, held as a value. Get one from std::current_exception() or
/// std::make_exception_ptr(), and look into it with getMessage(), getCause() and instanceOf().
using Throwable = std::exception_ptr;

class Exception;
class ExecutionException;
class InterruptedException;
class TimeoutException;
class RuntimeException;
class ClassCastException;
class IllegalArgumentException;
class IllegalThreadStateException;
class IllegalStateException;
class CancellationException;
class CompletionException;
class NoSuchElementException;
class NullPointerException;
class RejectedExecutionException;
class UnsupportedOperationException;

namespace detail {

template <class Error>
using if_exception = std::enable_if_t<std::is_base_of_v<std::exception, std::decay_t<Error>>>;

template <class T, class... Listed>
inline constexpr bool is_one_of = (std::is_same_v<T, Listed> || ...);

template <class Error>
inline constexpr bool is_users_subclass =
    std::is_base_of_v<Exception, Error> &&
    !is_one_of<Error, Exception, ExecutionException, InterruptedException, TimeoutException,
               RuntimeException, ClassCastException, IllegalArgumentException,
               IllegalThreadStateException, IllegalStateException, CancellationException,
               CompletionException, NoSuchElementException, NullPointerException,
               RejectedExecutionException, UnsupportedOperationException>;

/// The exception that this thread is handling, if that is `error`, and otherwise null.
TINE_API Throwable if_being_handled(const std::exception& error) noexcept;

/// An exception that is being handled keeps its whole type, whatever it was caught as.
template <class Error>
Throwable as_throwable(const Error& error) noexcept {
  const Throwable handled = if_being_handled(error);
  return handled ? handled : std::make_exception_ptr(error);
}

}  // namespace detail

/// Java's `error.getMessage()`: returns the `what()` of the exception in `error`. It is empty for
/// null, and a fixed text for something that is not a std::exception.
TINE_API std::string getMessage(const Throwable& error);

/// Java's `error.getCause()`: returns the exception that the one in `error` wraps. It is null
/// unless `error` holds an Exception that has a cause.
TINE_API Throwable getCause(const Throwable& error) noexcept;

/// Java's `error instanceof T`: returns whether a `catch` of `T` would catch the exception in
/// `error`. It is false for null.
template <class T>
bool instanceOf([[maybe_unused]] const Throwable& error) noexcept {
#ifdef __cpp_exceptions
  try {
    if (error) {
      std::rethrow_exception(error);
    }
  } catch (const T&) {
    return true;
  } catch (...) {
    return false;
  }
#else
  static_assert(std::is_void_v<T>, "tine: instanceOf needs exceptions to look into a Throwable");
#endif
  return false;
}

/// The base of Java's exception classes: a std::runtime_error that may also hold its cause. Every
/// subclass has the same constructors. C++ has no checked exceptions and no stack traces, so
/// neither is ported.
class TINE_API Exception : public std::runtime_error {
 public:
  /// Creates an exception with a `message` and, optionally, the `cause` that it wraps.
  explicit Exception(const std::string& message = "", Throwable cause = nullptr)
      : std::runtime_error(message), cause_(std::move(cause)) {}

  /// Creates an exception with a `message` that wraps the exception object `cause`. If `cause` is
  /// being handled, it keeps its whole type, whatever it was caught as.
  template <class Cause, class = detail::if_exception<Cause>>
  Exception(const std::string& message, const Cause& cause)
      : Exception(message, detail::as_throwable(cause)) {}

  /// Creates an exception that wraps `cause`, and takes its message from it.
  explicit Exception(Throwable cause);

  /// Creates an exception that wraps `cause`, and takes its message from it. Unless `cause` is
  /// being handled, only a copy as a plain Exception is kept.
  explicit Exception(const std::exception& cause);

  /// Creates an exception that wraps `cause`, keeping its type, and takes its message from it. An
  /// argument of the very class that is being constructed is copied and not wrapped, as always in
  /// C++; to wrap it, pass std::current_exception().
  template <class Cause, class = detail::if_exception<Cause>,
            class = std::enable_if_t<!std::is_same_v<std::decay_t<Cause>, Exception>>>
  explicit Exception(Cause&& cause) : Exception(caused_by(std::forward<Cause>(cause))) {}

  /// Returns the message, which is the text of `what()`. It is empty where Java's would be null.
  [[nodiscard]] std::string getMessage() const { return what(); }

  /// Returns the exception that this one wraps, or null if there is none.
  [[nodiscard]] Throwable getCause() const noexcept { return cause_; }

 private:
  template <class Cause>
  static Exception caused_by(Cause&& cause) {
    if constexpr (std::is_lvalue_reference_v<Cause> &&
                  detail::is_users_subclass<std::decay_t<Cause>>) {
      if (!detail::if_being_handled(cause)) {
        return static_cast<const Exception&>(cause);  // The subclass's copy constructor calls.
      }
    }
    return Exception(detail::as_throwable(cause));
  }

  Throwable cause_;
};

/// Thrown by a future's `get()` and by `invokeAny()` when the task failed. getCause() returns what
/// the task threw.
class TINE_API ExecutionException : public Exception {
 public:
  using Exception::Exception;
};

/// Thrown by a wait or a sleep when the calling thread has been interrupted. Throwing it clears the
/// thread's interrupt flag.
class TINE_API InterruptedException : public Exception {
 public:
  using Exception::Exception;
};

/// Thrown by a timed `get()` or `invokeAny()` when the time runs out. It is also the failure that
/// `orTimeout()` gives a CompletableFuture.
class TINE_API TimeoutException : public Exception {
 public:
  using Exception::Exception;
};

/// The base of the exceptions that are unchecked in Java. In C++ it only groups them for `catch`.
class TINE_API RuntimeException : public Exception {
 public:
  using Exception::Exception;
};

/// Thrown by cast() when the object is not of the requested type.
class TINE_API ClassCastException : public RuntimeException {
 public:
  using RuntimeException::RuntimeException;
};

/// Thrown when an argument is out of range, such as a negative pool size.
class TINE_API IllegalArgumentException : public RuntimeException {
 public:
  using RuntimeException::RuntimeException;
};

/// Thrown when a Thread is in the wrong state for a call, as on a second `start()`.
class TINE_API IllegalThreadStateException : public IllegalArgumentException {
 public:
  using IllegalArgumentException::IllegalArgumentException;
};

/// Thrown when an object is in the wrong state for a call, as by `add()` on a full queue or
/// `resultNow()` on an unfinished future.
class TINE_API IllegalStateException : public RuntimeException {
 public:
  using RuntimeException::RuntimeException;
};

/// Thrown by `get()`, `join()` or `invoke()` when the task or future was cancelled.
class TINE_API CancellationException : public IllegalStateException {
 public:
  using IllegalStateException::IllegalStateException;
};

/// Wraps the failure of a CompletableFuture, as its `join()` throws it and as later stages receive
/// it. getCause() returns the original exception.
class TINE_API CompletionException : public RuntimeException {
 public:
  using RuntimeException::RuntimeException;
};

/// Thrown by a queue's `remove()` and `element()` when the queue is empty.
class TINE_API NoSuchElementException : public RuntimeException {
 public:
  using RuntimeException::RuntimeException;
};

/// Thrown by `->` or `*` on a null Ref or Link, and by a function that is given null where it needs
/// an object.
class TINE_API NullPointerException : public RuntimeException {
 public:
  using RuntimeException::RuntimeException;
};

/// Thrown when an executor refuses a task because it is full, shut down or destroyed. A
/// ForkJoinPool also throws it from a wait if it is at its thread limit and cannot replace the
/// waiting worker.
class TINE_API RejectedExecutionException : public RuntimeException {
 public:
  using RuntimeException::RuntimeException;
};

/// Thrown when an object does not offer an operation, as by `join()` on a future from
/// `minimalCompletionStage()`.
class TINE_API UnsupportedOperationException : public RuntimeException {
 public:
  using RuntimeException::RuntimeException;
};

namespace detail {

/// Throws a NullPointerException that says "<what> is null".
[[noreturn]] TINE_API TINE_COLD void throw_null(const char* what);

[[noreturn]] TINE_API TINE_COLD void throw_class_cast();

}  // namespace detail
}  // namespace tine::compat
