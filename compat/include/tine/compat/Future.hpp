#pragma once

/// @file
/// tine::compat::Future, the interface to the result of a task.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

#include <tine/compat/Ref.hpp>
#include <tine/compat/TimeUnit.hpp>

namespace tine::compat {

/// Java's `Void`: the result type of a task that returns nothing. Its one value is `nullptr`.
using Void = std::nullptr_t;

/// A task with no result. It is a std::function and not an interface, so it copies what it is
/// given. To share an object, derive its class from Object, give it a `run()`, and pass its Ref.
using Runnable = std::function<void()>;

/// A task that returns a `V`. It is a std::function and not an interface, so it copies what it is
/// given. To share an object, derive its class from Object, give it a `call()`, and pass its Ref.
template <class V>
using Callable = std::function<V()>;

/// Java's `Future<?>`, written `Future<>`: the members of a future that do not depend on the type
/// of its result. It is a base of every `Future<V>`.
template <>
class TINE_API Future<Wildcard> : public Object {
 public:
  /// How far a future has come, as state() reports it.
  enum class State : std::uint8_t {
    RUNNING,   ///< The task has not ended. It may not have started either.
    SUCCESS,   ///< The task has ended with a result.
    FAILED,    ///< The task has ended with an exception.
    CANCELLED  ///< The task was cancelled before it could end.
  };

  /// Cancels the task unless it has ended, and returns false if it could not. With
  /// `mayInterruptIfRunning`, the kinds of task that support it also interrupt the thread that runs
  /// them.
  virtual bool cancel(bool mayInterruptIfRunning) = 0;

  /// Returns whether the task ended by being cancelled.
  virtual bool isCancelled() = 0;

  /// Returns whether the task has ended, with a result, an exception or a cancellation.
  virtual bool isDone() = 0;

  /// Returns, without waiting, whether the task is unfinished, has succeeded, has failed or was
  /// cancelled.
  virtual State state();

  /// Returns the exception of a task that has failed, without waiting. Throws IllegalStateException
  /// unless state() is `FAILED`.
  virtual Throwable exceptionNow();

  /// Waits for the task to end, and discards its result. Throws ExecutionException around a
  /// failure, CancellationException after a cancellation, or InterruptedException.
  void get() { get_and_discard(); }

  /// Waits up to `timeout` for the task to end, and discards its result. Throws TimeoutException
  /// when the time is up, ExecutionException around a failure, CancellationException after a
  /// cancellation, or InterruptedException.
  void get(Duration timeout) { get_and_discard(timeout); }

  /// Waits up to `timeout` (counted in `unit`) for the task to end, and discards its result. Throws
  /// TimeoutException when the time is up, ExecutionException around a failure,
  /// CancellationException after a cancellation, or InterruptedException.
  void get(std::int64_t timeout, TimeUnit unit) { get(unit.toDuration(timeout)); }

 protected:
  /// Throws IllegalStateException unless state() is `wanted`. It is a helper for subclasses, which
  /// Java does not have.
  void require_state(State wanted);

  /// Calls `attempt` again for as long as it throws InterruptedException, and then sets the
  /// thread's interrupt flag again if it ever did. It is a helper for subclasses, which Java does
  /// not have.
  static void retry_if_interrupted(const Runnable& attempt);

 private:
  virtual void get_and_discard() = 0;
  virtual void get_and_discard(Duration timeout) = 0;
};

/// The result of a task, which may not have ended yet. Hold it in a Ref, and call `future->get()`
/// to wait for the result.
///
/// Each read of the result copies it, or moves it out if `V` cannot be copied. Where Java would
/// give null, the result is `V{}`; use a std::optional or a pointer as `V` to tell the two apart.
template <class V>
class Future : public virtual Future<> {
  static_assert(!std::is_void_v<V>, "write Void for Java's Void, or <> for its wildcard");

 public:
  /// Waits for the task to end, and returns its result. Throws ExecutionException around a failure,
  /// CancellationException after a cancellation, or InterruptedException.
  virtual V get() = 0;

  /// Waits up to `timeout` (counted in `unit`) for the task to end, and returns its result. Throws
  /// TimeoutException when the time is up, ExecutionException around a failure,
  /// CancellationException after a cancellation, or InterruptedException.
  virtual V get(std::int64_t timeout, TimeUnit unit) = 0;

  /// Waits up to `timeout` for the task to end, and returns its result. Throws TimeoutException
  /// when the time is up, ExecutionException around a failure, CancellationException after a
  /// cancellation, or InterruptedException.
  V get(Duration timeout) { return get(timeout.length().count(), TimeUnit::NANOSECONDS); }

  /// Returns the result of a task that has succeeded, without waiting. Throws IllegalStateException
  /// unless state() is `SUCCESS`.
  virtual V resultNow() {
    require_state(State::SUCCESS);
    std::optional<V> result;
    retry_if_interrupted([&] { result.emplace(get()); });
    return std::move(*result);
  }

 private:
  friend class Object;

  // Repeated, so that a Ref to a subclass can call it without going through a virtual base.
  void release_reference() noexcept override { Object::release_reference(); }

  void get_and_discard() final { get(); }
  void get_and_discard(Duration timeout) final { get(timeout); }
};

}  // namespace tine::compat
