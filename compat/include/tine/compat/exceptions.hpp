#pragma once

#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

#include <tine/detail/compiler.hpp>

namespace tine::compat {

/// An exception of any type, held as a value. Make one with std::make_exception_ptr.
using Throwable = std::exception_ptr;

class TINE_API Exception : public std::runtime_error {
 public:
  explicit Exception(const std::string& message = "", Throwable cause = nullptr)
      : std::runtime_error(message), cause_(std::move(cause)) {}

  /// Takes its message from the cause.
  explicit Exception(Throwable cause);

  [[nodiscard]] std::string getMessage() const { return what(); }
  [[nodiscard]] Throwable getCause() const noexcept { return cause_; }

 private:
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

class TINE_API IllegalStateException : public RuntimeException {
 public:
  using RuntimeException::RuntimeException;
};

class TINE_API CancellationException : public IllegalStateException {
 public:
  using IllegalStateException::IllegalStateException;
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
