#pragma once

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
  shared_future() noexcept = default;

  /// Consumes `source`. The result is not valid if that was not.
  shared_future(future<T>&& source)  // NOLINT(google-explicit-constructor): as std::shared_future
      : shared_(source.valid() ? detail::shared_result<T>::start(std::move(source)) : nullptr) {}

  /// False after a move, and for a default-constructed one.
  [[nodiscard]] bool valid() const noexcept { return shared_ != nullptr; }

  /// Waits, and then throws the exception or returns a const reference to the value, which lives as
  /// long as any copy of this does. It may be called again.
  typename detail::shared_result<T>::reference get() const {  // NOLINT(modernize-use-nodiscard)
    wait();
    return shared_->read();
  }

  /// Returns when the work has ended, as future::wait does.
  void wait() const { checked()->source().wait(); }

  /// Waits no longer than `timeout`.
  template <class Rep, class Period>
  std::future_status wait_for(
      std::chrono::duration<Rep, Period> timeout) const {  // NOLINT(*-nodiscard)
    return checked()->source().wait_for(timeout);
  }

  /// Waits no later than `deadline`.
  template <class Clock, class Duration>
  std::future_status wait_until(
      std::chrono::time_point<Clock, Duration> deadline) const {  // NOLINT(*-nodiscard)
    return checked()->source().wait_until(deadline);
  }

  /// Whether the work has ended, so that get() would not wait.
  [[nodiscard]] bool is_ready() const { return checked()->source().is_ready(); }

  /// Cancels the work for every copy, as future::cancel does.
  bool cancel() const {           // NOLINT(modernize-use-nodiscard): the answer is optional
    const auto kept = checked();  // The work may own this copy.
    return kept->cancel();
  }

  /// A future of a copy of the result. `co_await` and the combinators use one of these.
  [[nodiscard]] future<T> to_future() const {
    static_assert(std::is_void_v<T> || std::is_copy_constructible_v<T>,
                  "tine: each waiter of a shared_future gets a copy of the value. Share a "
                  "std::shared_ptr to it, or use get().");
    return detail::shared_result<T>::branch(checked());
  }

  /// As future::then, on a copy of the result. This stays valid.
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
