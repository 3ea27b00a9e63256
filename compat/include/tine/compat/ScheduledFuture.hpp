#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include <tine/compat/ForkJoinTask.hpp>
#include <tine/compat/TimeUnit.hpp>

namespace tine::compat {

template <class V = Wildcard>
class ScheduledFuture;

using Delayed = ScheduledFuture<>;

template <>
class TINE_API ScheduledFuture<Wildcard> : public virtual ForkJoinTask<> {
 public:
  [[nodiscard]] std::chrono::nanoseconds getDelay() const noexcept {
    return due_.load() - std::chrono::steady_clock::now();
  }
  [[nodiscard]] std::int64_t getDelay(TimeUnit unit) const noexcept {
    return unit.convert(getDelay().count(), TimeUnit::NANOSECONDS);
  }

  [[nodiscard]] int compareTo(const Ref<Delayed>& other) const {
    const std::chrono::nanoseconds later_by = due_.load() - other->due_.load();
    return static_cast<int>(later_by.count() > 0) - static_cast<int>(later_by.count() < 0);
  }

 private:
  friend struct detail::access;

  std::atomic<std::chrono::steady_clock::time_point> due_{std::chrono::steady_clock::time_point()};
};

/// What a ScheduledExecutorService's schedule members return. It is a task as well as a future.
template <class V>
class ScheduledFuture : public RunnableFuture<V>, public ScheduledFuture<> {};

}  // namespace tine::compat
