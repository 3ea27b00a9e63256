#pragma once

#include <cstdint>
#include <utility>

#include <tine/compat/Future.hpp>
#include <tine/compat/detail/task_base.hpp>

namespace tine::compat {

/// A task with a result. Most of its members are those of ForkJoinTask<>.
template <class V>
class ForkJoinTask : public Future<V>, public virtual ForkJoinTask<> {
 public:
  TINE_ALWAYS_INLINE Forked<ForkJoinTask> fork() {
    push(*this);
    return Forked<ForkJoinTask>(this);
  }

  V join() {
    join_with(*this, [this] { return exec(); });
    return getRawResult();
  }

  V invoke() {
    ForkJoinTask<>::invoke();
    return getRawResult();
  }

  V get() final {
    await_result();
    return getRawResult();
  }
  V get(std::int64_t timeout, TimeUnit unit) final { return get(unit.toDuration(timeout)); }
  V get(Duration timeout) {
    await_result(timeout);
    return getRawResult();
  }

  V resultNow() override {
    require_state(State::SUCCESS);
    return getRawResult();
  }

  virtual void complete(V value) {
    if (try_exec([&] { return setRawResult(std::move(value)), true; })) {
      quietlyComplete();
    }
  }

  virtual V getRawResult() = 0;

 protected:
  virtual void setRawResult(V value) = 0;
};

/// What ForkJoinTask<>::adapt makes.
template <class V>
class RunnableFuture : public ForkJoinTask<V> {
 public:
  virtual void run() = 0;
};

}  // namespace tine::compat
