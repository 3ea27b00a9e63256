#pragma once

// Carrying a future's cancellation to an Asio operation.
//
// Asio lets an operation be cancelled only where its handlers run. So each gets a strand of its own
// on its object's executor, and the request is posted there.

#include <exception>
#include <memory>
#include <type_traits>
#include <utility>  // Before Asio, because Boost 1.74 uses it without including it.

#include <boost/asio/execution.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/prefer.hpp>
#include <boost/asio/query.hpp>
#include <boost/asio/require.hpp>
#include <boost/asio/strand.hpp>

#include <tine/detail/asio_operation.hpp>
#include <tine/detail/asio_wait.hpp>
#include <tine/detail/task_ref.hpp>

// Qt defines this word away, and Asio's signal has a function of that name.
#pragma push_macro("emit")
#undef emit

namespace tine::detail {

/// An operation's side of a cancellation.
class stoppable {
 public:
  /// From any thread.
  virtual void ask_to_stop() = 0;

  /// On the operation's strand.
  virtual void stop_if_asked() noexcept = 0;

 protected:
  ~stoppable() = default;
};

/// What cancelling the operation's future reaches. Whoever claims it lets go of the operation.
class stop_request final : public unqueued<future_base>, public pooled<stop_request> {
 public:
  stop_request() noexcept : unqueued(block_kind_of<stop_request>) {
    generation = process_generation;
    state.set_unshared(completion::suspended);  // cancel() has not kept anything from starting.
  }

  void cancel(std::exception_ptr /*reason*/) noexcept override {
    if (const std::shared_ptr<stoppable> pending = std::exchange(operation, {}).lock()) {
      TINE_TRY { pending->ask_to_stop(); }
      TINE_CATCH_ALL { report_lost_exception(std::current_exception()); }
    }
  }

  std::weak_ptr<stoppable> operation;  // Empty by the time the last reference goes.
};

/// An executor that repeats a cancellation after each step of a composed operation. A socket's
/// cancel() does nothing if it comes between two steps.
template <class Inner>
class stopping_executor {
 public:
  stopping_executor(Inner inner, std::weak_ptr<stoppable> operation) noexcept
      : inner_(std::move(inner)), operation_(std::move(operation)) {}

  template <class Fn>
  void execute(Fn&& fn) const {
    inner_.execute(
        [step = std::decay_t<Fn>(std::forward<Fn>(fn)), operation = operation_]() mutable {
          std::move(step)();
          if (const std::shared_ptr<stoppable> pending = operation.lock()) {
            pending->stop_if_asked();
          }
        });
  }

  template <class Property>
  auto query(const Property& property) const noexcept
      -> decltype(boost::asio::query(std::declval<const Inner&>(), property)) {
    return boost::asio::query(inner_, property);
  }

  template <class Property>
  auto require(const Property& property) const -> stopping_executor<
      std::decay_t<decltype(boost::asio::require(std::declval<const Inner&>(), property))>> {
    return {boost::asio::require(inner_, property), operation_};
  }

  template <class Property>
  auto prefer(const Property& property) const -> stopping_executor<
      std::decay_t<decltype(boost::asio::prefer(std::declval<const Inner&>(), property))>> {
    return {boost::asio::prefer(inner_, property), operation_};
  }

  friend bool operator==(const stopping_executor& left, const stopping_executor& right) noexcept {
    return left.inner_ == right.inner_;
  }
  friend bool operator!=(const stopping_executor& left, const stopping_executor& right) noexcept {
    return !(left == right);
  }

 private:
  Inner inner_;
  std::weak_ptr<stoppable> operation_;
};

/// `Cancel` is called if the operation has left nothing in its cancellation slot, or has none.
template <class T, class Executor, class Cancel>
class stoppable_operation final
    : public stoppable,
      public std::enable_shared_from_this<stoppable_operation<T, Executor, Cancel>> {
 public:
  using strand = boost::asio::strand<Executor>;

  class handler : public operation_handler<stoppable_operation> {
   public:
    using executor_type = stopping_executor<strand>;

    explicit handler(const std::shared_ptr<stoppable_operation>& of)
        : operation_handler<stoppable_operation>(of), executor_(of->strand_, of) {
#ifdef TINE_ASIO_HAS_SLOTS
      signal_ = of->signal_;
#endif
    }

    [[nodiscard]] executor_type get_executor() const noexcept { return executor_; }

#ifdef TINE_ASIO_HAS_SLOTS
    using cancellation_slot_type = boost::asio::cancellation_slot;
    [[nodiscard]] cancellation_slot_type get_cancellation_slot() const noexcept {
      return signal_->slot();
    }
#endif

   private:
    executor_type executor_;
#ifdef TINE_ASIO_HAS_SLOTS
    std::shared_ptr<boost::asio::cancellation_signal> signal_;  // The operation keeps things in it.
#endif
  };

  static handler start(future_state<T>& relay, const Executor& executor, Cancel cancel) {
    auto made = std::make_shared<stoppable_operation>(relay, strand(executor), std::move(cancel),
                                                      task_ref(new stop_request));
    made->request().operation = made;
    depend_on(relay, made->request());
    return handler(made);
  }

  stoppable_operation(future_state<T>& relay, strand own, Cancel cancel, task_ref request)
      : result((relay.retain_unshared(), relay)),
        strand_(std::move(own)),
        cancel_(std::move(cancel)),
        request_(std::move(request)) {}
  stoppable_operation(const stoppable_operation&) = delete;
  stoppable_operation& operator=(const stoppable_operation&) = delete;

  ~stoppable_operation() {
    if (request_->state.try_claim()) {
      request().operation.reset();
    }
  }

  operation_result<T> result;  // First, so that the strand has gone when the future ends.

 private:
  [[nodiscard]] stop_request& request() const noexcept {
    return static_cast<stop_request&>(*request_);
  }

  void ask_to_stop() override {
    boost::asio::post(strand_, [operation = this->weak_from_this()] {
      if (const auto pending = operation.lock()) {
        pending->is_asked_ = true;
        pending->stop_if_asked();
      }
    });
  }

  void stop_if_asked() noexcept override {
    if (!is_asked_ || result.is_set()) {
      return;
    }
    TINE_TRY {
#ifdef TINE_ASIO_HAS_SLOTS
      if (signal_->slot().has_handler()) {
        if (!std::exchange(has_emitted_, true)) {
          signal_->emit(boost::asio::cancellation_type::terminal);
        }
        return;
      }
#endif
      cancel_();
    }
    TINE_CATCH_ALL { return; }  // A socket that has been closed throws, and has no operation left.
  }

  strand strand_;
  Cancel cancel_;
  task_ref request_;
  bool is_asked_ = false;
#ifdef TINE_ASIO_HAS_SLOTS
  bool has_emitted_ = false;
  std::shared_ptr<boost::asio::cancellation_signal> signal_ =
      std::make_shared<boost::asio::cancellation_signal>();
#endif
};

template <class T, class Executor, class Cancel>
auto make_stoppable_handler(future_state<T>& relay, const Executor& executor, Cancel cancel) {
  return stoppable_operation<T, Executor, Cancel>::start(relay, executor, std::move(cancel));
}

}  // namespace tine::detail

#pragma pop_macro("emit")
