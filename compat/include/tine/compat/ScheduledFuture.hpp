#pragma once

/// @file
/// tine::compat::ScheduledFuture, the future of a delayed or repeating task.

#include <atomic>
#include <chrono>
#include <cstdint>

#include <tine/compat/ForkJoinTask.hpp>
#include <tine/compat/TimeUnit.hpp>

namespace tine::compat {

template <class V = Wildcard>
class ScheduledFuture;

/// Something that has a time at which it is due. It is an interface in Java, and here another name
/// for `ScheduledFuture<>`.
using Delayed = ScheduledFuture<>;

/// Java's `ScheduledFuture<?>`, written `ScheduledFuture<>`: the members of a scheduled task that
/// do not depend on the type of its result.
template <>
class TINE_API ScheduledFuture<Wildcard> : public virtual ForkJoinTask<> {
 public:
  /// Returns the time left until the task is due, which is negative once that moment has passed.
  [[nodiscard]] std::chrono::nanoseconds getDelay() const noexcept {
    return due_.load() - std::chrono::steady_clock::now();
  }

  /// Returns the time left until the task is due, as a whole number of `unit`. It is zero or
  /// negative once that moment has passed.
  [[nodiscard]] std::int64_t getDelay(TimeUnit unit) const noexcept {
    return unit.convert(getDelay().count(), TimeUnit::NANOSECONDS);
  }

  /// Returns -1, 0 or 1 if this task is due before, together with or after `other`. Throws
  /// NullPointerException if `other` is null.
  [[nodiscard]] int compareTo(const Ref<Delayed>& other) const {
    const std::chrono::nanoseconds later_by = due_.load() - other->due_.load();
    return static_cast<int>(later_by.count() > 0) - static_cast<int>(later_by.count() < 0);
  }

 private:
  friend struct detail::access;

  std::atomic<std::chrono::steady_clock::time_point> due_{std::chrono::steady_clock::time_point()};
};

/// The future of a delayed or periodic task, as ScheduledExecutorService returns it. It is also the
/// task itself, and so a ForkJoinTask.
template <class V>
class ScheduledFuture : public RunnableFuture<V>, public ScheduledFuture<> {};

}  // namespace tine::compat
