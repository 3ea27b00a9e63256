#pragma once

// A tine future as an Asio operation: what async_get and async_submit are made of.

#include <exception>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>  // Before Asio, because Boost 1.74 uses it without including it.

#include <boost/asio/associated_executor.hpp>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/execution.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/prefer.hpp>
#include <boost/asio/system_executor.hpp>

#if __has_include(<boost/asio/associated_cancellation_slot.hpp>)
#define TINE_ASIO_HAS_SLOTS 1
#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#endif

#include <tine/detail/context.hpp>
#include <tine/detail/promised.hpp>
#include <tine/detail/task_ref.hpp>
#include <tine/detail/unwinding.hpp>
#include <tine/future.hpp>

namespace tine::detail {

template <class Result>
struct asio_signature {
  using type = void(std::exception_ptr, std::decay_t<Result>);
};

template <>
struct asio_signature<void> {
  using type = void(std::exception_ptr);
};

/// Where a handler runs. One from `strand.wrap` has no associated executor, but names its strand.
template <class Handler>
auto home_of(const Handler& handler, int /*preferred*/)
    -> decltype(handler.dispatcher_.on_work_started(),
                std::decay_t<decltype(handler.dispatcher_)>(handler.dispatcher_)) {
  return handler.dispatcher_;
}

template <class Handler>
auto home_of(const Handler& handler, long /*otherwise*/) {
  return boost::asio::get_associated_executor(handler, boost::asio::system_executor());
}

/// Keeps the context of an executor running, and so alive, until the last of the executor is gone.
/// An executor_work_guard lets go first, and a strand's destructor then touches a dead context.
template <class Executor>
class tracked_executor {
  using tracked = boost::asio::execution::outstanding_work_t::tracked_t;

 public:
  explicit tracked_executor(const Executor& plain)
      : executor_(boost::asio::prefer(plain, tracked())) {}

  [[nodiscard]] const auto& get_executor() const noexcept { return executor_; }

 private:
  std::decay_t<typename boost::asio::prefer_result<const Executor&, tracked>::type> executor_;
};

/// An executor of the older kind, such as io_context::strand, has no tracked form.
template <class Executor>
using work_on =
    std::conditional_t<boost::asio::execution::is_executor<Executor>::value,
                       tracked_executor<Executor>, boost::asio::executor_work_guard<Executor>>;

/// What goes into a handler's cancellation slot.
struct future_canceller {
  /// Any type of cancellation will do: a wait that ends as cancelled has had no effect.
  template <class CancellationType>
  void operator()(CancellationType /*any*/) const {
    if (target != nullptr) {
      cancel(static_cast<future_base&>(*target));
    }
  }

  task_ref target;
};

/// Whether a handler may run inside the call that ends its future. That suits only a task's end:
/// elsewhere it may be the timer thread, or a caller that holds a lock.
enum class handler_runs { maybe_at_once, later };

/// Watches a future, and sends its result to a handler. It owns itself while it watches.
template <class T, class Handler, handler_runs When>
class asio_wait final : private watcher {
  using value = value_of<std::decay_t<T>>;
  static_assert(std::is_default_constructible_v<value>,
                "Asio passes a value beside an exception: return a std::optional");

 public:
  /// `prepare` returns the future. `start` then sets its work going, and if it throws, it has left
  /// the future ended with no result and its watcher untold.
  template <class Prepare, class Start>
  static void run(Handler handler, Prepare prepare, Start start) {
    auto made = std::make_unique<asio_wait>(std::move(handler));
    future_canceller* canceller = made->fill_slot();
    made->awaited_ = prepare();
    future_base& source = *future_access::handle_of(made->awaited_);
    const task_ref reference = share(source);
    if (canceller != nullptr) {
      canceller->target = share(source);
    }
    asio_wait& watching = *made.release();
    const scope_exit started(
        [outer = std::exchange(starting(), &watching)] { starting() = outer; });
    watch(source, watching);
    TINE_TRY { start(source); }
    TINE_CATCH_ALL {
      rethrow_if_thread_is_ending();
      *source.error_slot() = std::current_exception();
      watching.notify(source);
    }
  }

  explicit asio_wait(Handler handler) : home_(home_of(handler, 0)), handler_(std::move(handler)) {}

 private:
  using home_executor = decltype(home_of(std::declval<const Handler&>(), 0));

  /// The wait that this thread is in the middle of starting. Only compared.
  static const asio_wait*& starting() noexcept {
    static thread_local const asio_wait* innermost = nullptr;
    return innermost;
  }

  future_canceller* fill_slot() {
#ifdef TINE_ASIO_HAS_SLOTS
    if (auto slot = boost::asio::get_associated_cancellation_slot(*handler_); slot.is_connected()) {
      return &slot.template emplace<future_canceller>();
    }
#endif
    return nullptr;
  }

  void notify(future_base& /*source*/) noexcept override {
    const std::unique_ptr<asio_wait> self(this);
    TINE_TRY {
      auto call = take_call();
      // Asio forbids calling a handler inside the function that starts its operation.
      if (When == handler_runs::later || starting() == this) {
        boost::asio::post(home_.get_executor(), std::move(call));
      } else {
        boost::asio::dispatch(home_.get_executor(), std::move(call));
      }
    }
    TINE_CATCH_ALL { report_caught_exception(); }
  }

  /// Leaves nothing of the handler or the future here, since the handler may end what they refer
  /// to.
  auto take_call() {
    outcome<T>& result = future_access::handle_of(awaited_)->result();
    std::exception_ptr error = result.take_error();
    value taken = error == nullptr ? value(result.take()) : value();
    auto call = [handler = std::move(*handler_), context = std::move(context_),
                 error = std::move(error), taken = std::move(taken)]() mutable {
      const context_scope scope(context);
      if constexpr (std::is_void_v<T>) {
        static_cast<void>(taken);
        std::move(handler)(std::move(error));
      } else {
        std::move(handler)(std::move(error), std::move(taken));
      }
    };
    awaited_ = {};
    handler_.reset();
    return call;
  }

  work_on<home_executor> home_;  // First, so that it outlasts the handler's own executor.
  std::optional<Handler> handler_;
  context_snapshot context_;
  future<T> awaited_;
};

}  // namespace tine::detail
