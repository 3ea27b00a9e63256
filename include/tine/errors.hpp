#pragma once

/// @file
/// The exceptions that tine throws, and the handler for exceptions that nobody can receive.

#include <exception>
#include <functional>
#include <stdexcept>

#include <tine/detail/compiler.hpp>

namespace tine {

/// Thrown when an executor or a queue refuses a task, as it does after a shutdown or when it is
/// full. The task has not run and never will.
class TINE_API rejected_execution : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Thrown by the future of a task that was cancelled before it started, or of a cancelled wait.
class TINE_API task_cancelled : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Thrown by the future of a task whose deadline passed before it started.
class TINE_API deadline_exceeded : public task_cancelled {
 public:
  using task_cancelled::task_cancelled;
};

/// Thrown by the future of with_timeout when its time is up.
class TINE_API timed_out : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Thrown by the future of a send to a closed channel. The value has not been sent.
class TINE_API channel_closed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The type of function that set_exception_handler takes. It is given each exception that nobody
/// can receive, on any thread, and possibly on several at once.
using exception_handler = std::function<void(std::exception_ptr)>;

/// Sets the process's handler for exceptions that nobody can receive, and returns the old one.
///
/// Those are the exceptions of posted tasks, of tasks whose tine::future was dropped, of thread
/// hooks, and all but the first of a join or a group. The handler may be called on any thread,
/// and on several at once. An empty handler restores the default, which logs the exception.
TINE_API exception_handler set_exception_handler(exception_handler handler);

}  // namespace tine
