#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

#include <tine/compat/Ref.hpp>
#include <tine/compat/TimeUnit.hpp>

namespace tine::compat {

/// Java's Void, whose one value is nullptr.
using Void = std::nullptr_t;

using Runnable = std::function<void()>;
template <class V>
using Callable = std::function<V()>;

template <>
class TINE_API Future<Wildcard> : public Object {
 public:
  enum class State : std::uint8_t { RUNNING, SUCCESS, FAILED, CANCELLED };

  virtual bool cancel(bool mayInterruptIfRunning) = 0;
  virtual bool isCancelled() = 0;
  virtual bool isDone() = 0;
  virtual State state();
  virtual Throwable exceptionNow();

  void get() { get_and_discard(); }
  void get(Duration timeout) { get_and_discard(timeout); }
  void get(std::int64_t timeout, TimeUnit unit) { get(unit.toDuration(timeout)); }

 protected:
  /// Throws IllegalStateException unless state() is `wanted`.
  void require_state(State wanted);

  /// Calls `attempt` until no interrupt ends it, and leaves the flag set if one did.
  static void retry_if_interrupted(const Runnable& attempt);

 private:
  virtual void get_and_discard() = 0;
  virtual void get_and_discard(Duration timeout) = 0;
};

/// Each read of a result copies it, or moves it out if V cannot be copied. Where Java would give
/// null it is V{}; use std::optional or a pointer as V to tell the two apart.
template <class V>
class Future : public virtual Future<> {
  static_assert(!std::is_void_v<V>, "write Void for Java's Void, or <> for its wildcard");

 public:
  virtual V get() = 0;
  virtual V get(std::int64_t timeout, TimeUnit unit) = 0;
  V get(Duration timeout) { return get(timeout.length().count(), TimeUnit::NANOSECONDS); }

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
