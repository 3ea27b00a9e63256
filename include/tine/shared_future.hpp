#pragma once

/// @file
/// tine::shared_future, a future that can be copied and waited for by several callers.

#include <chrono>
#include <future>
#include <memory>
#include <type_traits>
#include <utility>

#include <tine/detail/shared_result.hpp>
#include <tine/future.hpp>

namespace tine {

/// A future that can be copied, and waited for by any number of threads and coroutines at once.
/// Make one with future::share(). Cancelling one of those waits leaves the work and the others
/// alone. Every member but valid() throws std::future_error if it is not valid.
///
///   tine::shared_future<Config> config = tine::submit(tine::io, load_config).share();
template <class T>
class shared_future {
 public:
  /// Makes a shared_future that has no work, and so is not valid.
  shared_future() noexcept = default;

  /// Consumes the future `source`, and shares its result. If `source` was not valid, neither is the
  /// shared_future.
  shared_future(future<T>&& source)  // NOLINT(google-explicit-constructor): as std::shared_future
      : shared_(source.valid() ? detail::shared_result<T>::start(std::move(source)) : nullptr) {}

  /// Returns whether this shared_future refers to a result. It does not after a move, or if it was
  /// default-constructed.
  [[nodiscard]] bool valid() const noexcept { return shared_ != nullptr; }

  /// Blocks until the work has ended, and then returns a const reference to its value, or throws
  /// what future::get would.
  ///
  /// The value lives as long as any copy of this shared_future does, and get() may be called again.
  /// Throws std::future_error if this future is not valid.
  typename detail::shared_result<T>::reference get() const {  // NOLINT(modernize-use-nodiscard)
    wait();
    return shared_->read();
  }

  /// Blocks until the work has ended.
  ///
  /// If the caller is a worker of the task's own work_stealing_pool and the task has not started,
  /// the caller may run that task itself. Throws std::future_error if this future is not valid, or
  /// if the caller is the child of a `fork()` and the task is the parent's. Throws
  /// std::system_error if it is called from the future's own task.
  void wait() const { checked()->source().wait(); }

  /// Blocks until the work has ended or `timeout` has passed, and returns
  /// `std::future_status::ready` or `std::future_status::timeout`. The caller runs no task
  /// meanwhile. Throws std::future_error if this future is not valid.
  template <class Rep, class Period>
  std::future_status wait_for(
      std::chrono::duration<Rep, Period> timeout) const {  // NOLINT(*-nodiscard)
    return checked()->source().wait_for(timeout);
  }

  /// Blocks until the work has ended or `deadline` has come, and returns
  /// `std::future_status::ready` or `std::future_status::timeout`. The caller runs no task
  /// meanwhile. Throws std::future_error if this future is not valid.
  template <class Clock, class Duration>
  std::future_status wait_until(
      std::chrono::time_point<Clock, Duration> deadline) const {  // NOLINT(*-nodiscard)
    return checked()->source().wait_until(deadline);
  }

  /// Returns whether the work has ended, so that get() would not wait. Throws std::future_error if
  /// this future is not valid.
  [[nodiscard]] bool is_ready() const { return checked()->source().is_ready(); }

  /// Asks the work to stop, for every copy of this shared_future, and returns true if this call
  /// kept it from starting.
  ///
  /// It does not wait. Work that is running sees the request through its cancel_token, and its
  /// result stands. Throws std::future_error if this future is not valid.
  bool cancel() const {           // NOLINT(modernize-use-nodiscard): the answer is optional
    const auto kept = checked();  // The work may own this copy.
    return kept->cancel();
  }

  /// Returns a future of a copy of the result, and leaves this shared_future valid. Cancelling that
  /// future leaves the work running for the other waiters. Throws std::future_error if this future
  /// is not valid.
  [[nodiscard]] future<T> to_future() const {
    static_assert(std::is_void_v<T> || std::is_copy_constructible_v<T>,
                  "tine: each waiter of a shared_future gets a copy of the value. Share a "
                  "std::shared_ptr to it, or use get().");
    return detail::shared_result<T>::branch(checked());
  }

  /// Queues a callable with a copy of the result once the work has ended, and returns a future of
  /// that callable. This shared_future stays valid.
  ///
  /// Call it as `then(fn)` or `then(target, fn)`. `fn` takes the value, or else a ready
  /// `future<T>`, and runs on `target` or on the executor of the work; future::then has the
  /// details. Throws std::future_error if this future is not valid.
  template <class... TargetAndFn>
  auto then(TargetAndFn&&... step) const {
    return to_future().then(std::forward<TargetAndFn>(step)...);
  }

 private:
  [[nodiscard]] const std::shared_ptr<detail::shared_result<T>>& checked() const {
    if (!valid()) {
      detail::throw_future_error(std::future_errc::no_state);
    }
    return shared_;
  }

  std::shared_ptr<detail::shared_result<T>> shared_;
};

}  // namespace tine
