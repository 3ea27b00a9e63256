#pragma once

#include <exception>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include <tine/detail/compiler.hpp>

namespace tine::compat {

/// An exception of any type, held as a value. Make one with std::make_exception_ptr.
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

/// The message of an exception that is held as a value: its what(). Empty for null.
TINE_API std::string getMessage(const Throwable& error);

/// The cause of an exception that is held as a value. Null unless it is an Exception that has one.
TINE_API Throwable getCause(const Throwable& error) noexcept;

/// Java's `error instanceof T`, for an exception that is held as a value.
template <class T>
bool instanceOf(const Throwable& error) noexcept {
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

class TINE_API Exception : public std::runtime_error {
 public:
  explicit Exception(const std::string& message = "", Throwable cause = nullptr)
      : std::runtime_error(message), cause_(std::move(cause)) {}

  template <class Cause, class = detail::if_exception<Cause>>
  Exception(const std::string& message, const Cause& cause)
      : Exception(message, detail::as_throwable(cause)) {}

  /// These take their message from the cause. An argument of the very class that is being
  /// constructed is copied, as always in C++: to wrap that, pass std::current_exception().
  explicit Exception(Throwable cause);
  explicit Exception(const std::exception& cause);
  template <class Cause, class = detail::if_exception<Cause>,
            class = std::enable_if_t<!std::is_same_v<std::decay_t<Cause>, Exception>>>
  explicit Exception(Cause&& cause) : Exception(caused_by(std::forward<Cause>(cause))) {}

  [[nodiscard]] std::string getMessage() const { return what(); }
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

class TINE_API ExecutionException : public Exception {
 public:
  using Exception::Exception;
};

class TINE_API InterruptedException : public Exception {
 public:
  using Exception::Exception;
};

class TINE_API TimeoutException : public Exception {
 public:
  using Exception::Exception;
};

class TINE_API RuntimeException : public Exception {
 public:
  using Exception::Exception;
};

class TINE_API ClassCastException : public RuntimeException {
 public:
  using RuntimeException::RuntimeException;
};

class TINE_API IllegalArgumentException : public RuntimeException {
 public:
  using RuntimeException::RuntimeException;
};

class TINE_API IllegalThreadStateException : public IllegalArgumentException {
 public:
  using IllegalArgumentException::IllegalArgumentException;
};

class TINE_API IllegalStateException : public RuntimeException {
 public:
  using RuntimeException::RuntimeException;
};

class TINE_API CancellationException : public IllegalStateException {
 public:
  using IllegalStateException::IllegalStateException;
};

class TINE_API CompletionException : public RuntimeException {
 public:
  using RuntimeException::RuntimeException;
};

class TINE_API NoSuchElementException : public RuntimeException {
 public:
  using RuntimeException::RuntimeException;
};

class TINE_API NullPointerException : public RuntimeException {
 public:
  using RuntimeException::RuntimeException;
};

class TINE_API RejectedExecutionException : public RuntimeException {
 public:
  using RuntimeException::RuntimeException;
};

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
