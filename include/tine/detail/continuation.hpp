#pragma once

// What future::then is made of.

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include <tine/detail/context.hpp>
#include <tine/detail/forwarder.hpp>
#include <tine/detail/misuse.hpp>
#include <tine/detail/promised.hpp>
#include <tine/detail/running_task.hpp>
#include <tine/detail/unwinding.hpp>

namespace tine {

template <class T>
class future;

namespace detail {

struct future_access {
  /// Throws std::future_error unless the future is valid and can end in this process.
  template <class T>
  static future_state<T>& watchable_state(const future<T>& source) {
    future_state<T>& state = source.checked_state();
    require_watchable(state);
    return state;
  }

  template <class T>
  static future_handle<T>& handle_of(future<T>& source) noexcept {
    return source.state_;
  }
};

template <class Fn, class T>
struct value_call {
  static constexpr bool is_possible = std::is_invocable_v<Fn, T>;
  using result = std::invoke_result<Fn, T>;
};

template <class Fn>
struct value_call<Fn, void> {
  static constexpr bool is_possible = std::is_invocable_v<Fn>;
  using result = std::invoke_result<Fn>;
};

/// What `fn` returns when given the value if it can take that, and otherwise the future.
template <class Fn, class T>
using step_result =
    typename std::conditional_t<value_call<Fn, T>::is_possible, typename value_call<Fn, T>::result,
                                std::invoke_result<Fn, future<T>>>::type;

template <class T, class Fn>
class continuation final : public future_state<step_result<Fn, T>>,
                           public watcher,
                           public pooled<continuation<T, Fn>> {
 public:
  using result_type = step_result<Fn, T>;

  /// If this throws, `source` is as it was.
  template <class Source>
  static future_handle<result_type> start(destination target, future<T>& source, Source&& fn) {
    future_state<T>& awaited = future_access::watchable_state(source);
    const executor_id home = place_continuation(target, awaited.scheduler_id);
    auto* made = new continuation(std::in_place, std::forward<Source>(fn));
    made->source_ = std::move(future_access::handle_of(source));
    made->queue_ = queue_ref(target.queue);
    made->ticket_ = work_ticket(held_work::follow_up, home);
    made->set_mode(this_threads_fp_mode());
    made->describe(wait_subject::continuation, static_cast<watcher*>(made));
    begin_promised(*made, home);
    depend_on(*made, awaited);
    watch(awaited, *made);
    return future_handle<result_type>(made);
  }

  void notify(future_base& /*source*/) noexcept override {
    const queue_ref queue = std::move(queue_);
    const work_ticket ticket = std::move(ticket_);
    const bool is_skipped = takes_value && source_->result().has_error();
    if (is_skipped && this->state.try_claim()) {
      pass_failure(*source_, *this);
      drop_step();
      source_.reset();
      end_promised(*this);
      return;
    }
    let_source_go();
    this->state.is_claimed() ? this->release() : queue_promised(*this, queue.get(), ticket);
  }

  void run_scheduled() override {
    const running_task running(*this);
    const scope_exit let_go([this] {
      step_.destroy();
      source_.reset();
    });
    this->result().capture([this]() -> result_type {
      const context_scope scope(step_.get().context);
      if constexpr (!takes_value) {
        return std::invoke(std::move(step_.get().fn), future<T>(std::move(source_)));
      } else if constexpr (std::is_void_v<T>) {
        return std::invoke(std::move(step_.get().fn));
      } else {
        return std::invoke(std::move(step_.get().fn), source_->result().take());
      }
    });
  }

  void cancel(std::exception_ptr reason) noexcept override {
    this->set_cancelled(std::move(reason));
    drop_step();
    source_->mark_unwanted();
    let_source_go();
  }

 private:
  static constexpr bool takes_value = value_call<Fn, T>::is_possible;

  struct step {
    template <class Source>
    step(std::in_place_t /*tag*/, Source&& source) : fn(std::forward<Source>(source)) {}
    Fn fn;
    context_snapshot context;
  };

  template <class Source>
  continuation(std::in_place_t tag, Source&& fn)
      : future_state<result_type>(task_kind::promised, block_kind_of<continuation>) {
    step_.construct(tag, std::forward<Source>(fn));
  }

  void drop_step() noexcept {
    const running_task running(*this);
    step_.destroy();
  }

  /// notify() and cancel() may come in either order, or at once. The second drops the source.
  void let_source_go() noexcept {
    if (one_has_let_go_.exchange(true)) {
      source_.reset();
    }
  }

  manual_lifetime<step> step_;
  future_handle<T> source_;  // Null by the time the last reference goes.
  queue_ref queue_;          // This and the ticket last until notify().
  work_ticket ticket_;
  std::atomic<bool> one_has_let_go_{false};
};

/// Waits for a future of a future, and then for that one.
template <class T>
class flattening final : public forwarder, public pooled<flattening<T>> {
 public:
  /// `start_outer` is called last, so that no work has been accepted if this throws.
  template <class Start>
  static future_handle<T> start(Start start_outer) {
    future_handle<T> flat = make_relay<T>(executor_id::none);
    std::unique_ptr<flattening> made;
    TINE_TRY {
      made = std::make_unique<flattening>(*flat);
      made->outer_ = start_outer();
    }
    TINE_CATCH_ALL {
      end_promised(*flat);
      TINE_RETHROW;
    }
    future_base& awaited = *made->outer_;
    flat->scheduler_id = awaited.scheduler_id;
    flat->describe(wait_subject::continuation);
    made.release()->follow(awaited);
    return flat;
  }

  explicit flattening(future_state<T>& flat) noexcept : forwarder(flat) {}

  void notify(future_base& /*source*/) noexcept override {
    auto& flat = static_cast<future_state<T>&>(destination());
    if (inner_.valid()) {
      if (!pass_failure(*future_access::handle_of(inner_), flat)) {
        flat.result().capture([this]() -> T { return inner_.get(); });
      }
    } else if (!pass_failure(*outer_, flat)) {
      TINE_TRY {
        inner_ = outer_->result().take();
        outer_.reset();
        future_base& awaited = future_access::watchable_state(inner_);
        skip_later_forwarders();
        follow(awaited);
        return;
      }
      TINE_CATCH_ALL { flat.result().fail(std::current_exception()); }
    }
    delete this;
    end_promised(flat);
  }

 private:
  future_handle<future<T>> outer_;
  future<T> inner_;
};

template <class T>
struct flattened {
  using type = future<T>;
  template <class Start>
  static type from(Start start) {
    return type(start());
  }
};

template <class T>
struct flattened<future<T>> {
  using type = future<T>;
  template <class Start>
  static type from(Start start) {
    return type(flattening<T>::start(start));
  }
};

template <class Fn, class T>
using then_result = typename flattened<step_result<std::decay_t<Fn>, T>>::type;

template <class T, class Fn>
then_result<Fn, T> continue_with(destination target, future<T>& source, Fn&& fn) {
  check_kept<Fn>();
  if constexpr (can_keep<Fn>) {
    using chained = continuation<T, std::decay_t<Fn>>;
    return flattened<typename chained::result_type>::from(
        [&] { return chained::start(target, source, std::forward<Fn>(fn)); });
  } else {
    return {};
  }
}

}  // namespace detail
}  // namespace tine
