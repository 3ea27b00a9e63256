#pragma once

// What async_submit is made of.

#include <atomic>
#include <exception>
#include <memory>
#include <optional>
#include <thread>
#include <type_traits>
#include <utility>  // Before Asio, because Boost 1.74 uses it without including it.

#include <boost/asio/associated_executor.hpp>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/execution.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/prefer.hpp>
#include <boost/asio/system_executor.hpp>

#include <tine/detail/bound_call.hpp>
#include <tine/detail/outcome.hpp>
#include <tine/detail/unwinding.hpp>
#include <tine/errors.hpp>
#include <tine/post.hpp>

namespace tine::detail {

template <class Result>
struct asio_signature {
  using type = void(std::exception_ptr, Result);
};

template <>
struct asio_signature<void> {
  using type = void(std::exception_ptr);
};

/// One async_submit call, from its start until its handler is on its way.
template <class Fn, class Handler>
class asio_submission {
  using result = std::decay_t<call_result<Fn>>;
  static_assert(std::is_default_constructible_v<value_of<result>>,
                "Asio passes a value beside an exception: return a std::optional");

 public:
  asio_submission(Fn fn, Handler handler)
      : fn_(std::move(fn)), waiter_(waiter{track(handler), std::move(handler)}) {}

  static void start(executor& target, const std::shared_ptr<asio_submission>& self) {
    TINE_TRY { tine::post(target, runner(self)); }
    TINE_CATCH_ALL {
      rethrow_if_thread_is_ending();
      self->error_ = std::current_exception();
      self->has_ended_in_start_ = true;
    }
    self->starter_ = std::thread::id();
    if (self->has_ended_in_start_) {
      // Asio forbids calling a handler inside the function that starts its operation.
      self->complete([](const auto& home, auto call) { boost::asio::post(home, std::move(call)); });
    }
  }

 private:
  using home_executor = std::decay_t<typename boost::asio::prefer_result<
      boost::asio::associated_executor_t<Handler, boost::asio::system_executor>,
      boost::asio::execution::outstanding_work_t::tracked_t>::type>;

  struct waiter {
    home_executor home;  // Tracked, so that its context neither runs out of work nor ends.
    Handler handler;
  };

  /// The task. It ends the submission when it is destroyed, whether it ran or was cancelled.
  class runner {
   public:
    explicit runner(std::shared_ptr<asio_submission> owner) noexcept : owner_(std::move(owner)) {}
    runner(runner&&) noexcept = default;
    runner& operator=(runner&&) = delete;
    ~runner() {
      if (owner_) {
        owner_->end();
      }
    }
    void operator()() const { owner_->run(); }

   private:
    std::shared_ptr<asio_submission> owner_;
  };

  static home_executor track(const Handler& handler) {
    return boost::asio::prefer(
        boost::asio::get_associated_executor(handler, boost::asio::system_executor()),
        boost::asio::execution::outstanding_work_t::tracked_t());
  }

  void run() {
    TINE_TRY { value_.emplace(invoke_for_value(std::move(*fn_))); }
    TINE_CATCH_ALL {
      error_ = caught_exception();
      rethrow_if_thread_is_ending();
    }
  }

  void end() noexcept {
    if (starter_.load() == std::this_thread::get_id()) {
      has_ended_in_start_ = true;
      return;
    }
    TINE_TRY {
      complete([](const auto& home, auto call) { boost::asio::dispatch(home, std::move(call)); });
    }
    TINE_CATCH_ALL { report_lost_exception(std::current_exception()); }
  }

  template <class Send>
  void complete(Send send) {
    fn_.reset();
    if (!value_ && !error_) {
      error_ = stopped_error();
    }
    const home_executor home = std::move(waiter_->home);
    auto call = [handler = std::move(waiter_->handler), error = std::move(error_),
                 value = value_ ? std::move(*value_) : value_of<result>()]() mutable {
      if constexpr (std::is_void_v<result>) {
        static_cast<void>(value);
        std::move(handler)(std::move(error));
      } else {
        std::move(handler)(std::move(error), std::move(value));
      }
    };
    value_.reset();
    waiter_.reset();
    send(home, std::move(call));
  }

  std::optional<Fn> fn_;
  std::optional<waiter> waiter_;
  std::optional<value_of<result>> value_;
  std::exception_ptr error_;
  std::atomic<std::thread::id> starter_{std::this_thread::get_id()};  // Until start() is through.
  bool has_ended_in_start_ = false;                                   // Only the starter uses it.
};

struct start_asio_submission {
  template <class Handler, class Fn>
  void operator()(Handler&& handler, executor* target, Fn&& fn) const {
    using submission = asio_submission<std::decay_t<Fn>, std::decay_t<Handler>>;
    submission::start(*target, std::make_shared<submission>(std::forward<Fn>(fn),
                                                            std::forward<Handler>(handler)));
  }
};

}  // namespace tine::detail
