#pragma once

// The promise type of tine::task, and the awaiters.

#if defined(__cpp_impl_coroutine)

#include <coroutine>
#include <exception>
#include <future>
#include <type_traits>
#include <utility>

#include <tine/detail/awaitable_input.hpp>
#include <tine/detail/coroutine_frame.hpp>
#include <tine/detail/suspension.hpp>
#include <tine/detail/unwinding.hpp>
#include <tine/future.hpp>

namespace tine {

template <class T>
class task;

namespace detail {

struct coroutine_links {
  std::coroutine_handle<> awaiter;  ///< Null for the outermost task, which ends the chain instead.
  coroutine_chain chain;
  await_site site;
};

template <class Promise>
coroutine_chain chain_of(std::coroutine_handle<Promise> awaiting) noexcept {
  if constexpr (std::is_base_of_v<coroutine_links, Promise>) {
    return awaiting.promise().chain;
  } else {
    return {};
  }
}

/// Notes the line at which `awaiting` is about to wait. Null for another library's coroutine.
template <class Promise>
const await_site* note_line(std::coroutine_handle<Promise> awaiting, source_line line) noexcept {
  if constexpr (std::is_base_of_v<coroutine_links, Promise>) {
    awaiting.promise().site.line = line;
    return &awaiting.promise().site;
  } else {
    return nullptr;
  }
}

template <class T>
struct coroutine_result : coroutine_links {
  template <class Value = T>
  requires std::is_convertible_v<Value, T>
  void return_value(Value&& value) noexcept {
    result.capture([&]() -> T { return std::forward<Value>(value); });
  }
  outcome<T> result;
};

template <>
struct coroutine_result<void> : coroutine_links {
  void return_void() noexcept {
    result.capture([] {});
  }
  outcome<void> result;
};

template <class T>
struct coroutine_promise : coroutine_result<T>, aligned_frame {
  using handle = std::coroutine_handle<coroutine_promise>;

  struct ending : std::suspend_always {
    void await_suspend(handle ended) const noexcept {
      coroutine_promise& promise = ended.promise();
      if (promise.awaiter) {
        leave_queue(promise.chain, ended);
        transfer(ended, promise.awaiter);
        return;
      }
      const coroutine_chain whole = promise.chain;
      auto& root = static_cast<future_state<T>&>(*whole.root);
      if (std::exception_ptr error = promise.result.take_error()) {
        obeys_cancellation(root, error) ? root.set_cancelled(std::move(error))
                                        : root.result().fail(std::move(error));
      } else {
        root.result().capture([&]() -> T { return static_cast<T>(promise.result.take()); });
      }
      ended.destroy();
      end_chain(whole);
    }
  };

  tine::task<T> get_return_object() noexcept { return tine::task<T>(handle::from_promise(*this)); }
  [[nodiscard]] std::suspend_always initial_suspend() const noexcept { return {}; }
  [[nodiscard]] ending final_suspend() const noexcept { return {}; }
  void unhandled_exception() {
    if (is_thread_ending()) {
      abandon_chain(this->chain);
      TINE_RETHROW;
    }
    this->result.fail(std::current_exception());
  }

  static handle checked_frame(const tine::task<T>& work) {
    if (!work.valid()) {
      throw_future_error(std::future_errc::no_state);
    }
    return work.frame_;
  }

  /// Queues a task on `target`, or if there is none runs it on this thread until it first suspends.
  /// It then owns itself. `announce` is given the state of its future first.
  template <class Announce = void (*)(future_base&)>
  static future<T> start(
      tine::task<T> work, destination target, Announce announce = [](future_base& /*root*/) {}) {
    const handle frame = checked_frame(work);
    future_handle<T> root = make_relay<T>(executor_id::none);
    root->describe(wait_subject::coroutine);
    coroutine_chain& chain = frame.promise().chain;
    chain = {root.get(), std::exchange(work.frame_, nullptr), static_cast<bool>(target)};
    announce(*root);
    target ? spawn_chain(target, chain) : run_chain(chain);
    return future<T>(std::move(root));
  }

  /// For a combinator: the future that start_child() will end. It may be dropped before that.
  static future<T> prepare_child(tine::task<T>& work) {
    const handle frame = checked_frame(work);
    future_handle<T> root(new promised_state<T>());
    root->state.set_unshared(completion::claimed | completion::must_be_awaited);
    root->describe(wait_subject::coroutine);
    frame.promise().chain = {root.get(), frame, true};
    return future<T>(std::move(root));
  }

  static void start_child(tine::task<T>& work) noexcept {
    const coroutine_chain& chain = std::exchange(work.frame_, nullptr).promise().chain;
    chain.root->retain_unshared();
    spawn_child_chain(chain);
  }
};

template <class T>
class coroutine_awaiter : public std::suspend_always {
 public:
  explicit coroutine_awaiter(tine::task<T> awaited)
      : frame_(coroutine_promise<T>::checked_frame(awaited)), owner_(std::move(awaited)) {}

  template <class Promise>
  void await_suspend(std::coroutine_handle<Promise> awaiting,
                     source_line line = source_line::here()) noexcept {
    coroutine_links& links = frame_.promise();
    links.awaiter = awaiting;
    links.chain = chain_of(awaiting);
    links.site.outer = note_line(awaiting, line);
    transfer(awaiting, frame_);
  }

  T await_resume() { return static_cast<T>(frame_.promise().result.take()); }

 private:
  typename coroutine_promise<T>::handle frame_;
  tine::task<T> owner_;
};

template <class T>
class future_awaiter final : private suspension {
 public:
  explicit future_awaiter(future<T> awaited) noexcept : awaited_(std::move(awaited)) {}

  [[nodiscard]] bool await_ready() const { return awaited_.is_ready(); }

  template <class Promise>
  bool await_suspend(std::coroutine_handle<Promise> awaiting,
                     source_line line = source_line::here()) {
    set_site(note_line(awaiting, line));
    return resume_after(future_access::watchable_state(awaited_), chain_of(awaiting), awaiting);
  }

  T await_resume() {
    future_state<T>& state = *future_access::handle_of(awaited_);
    if (TINE_UNLIKELY(is_refused()) && !state.result().has_error()) {
      state.mark_unwanted();
      throw_if_refused();
    }
    return awaited_.get();
  }

 private:
  future<T> awaited_;
};

class executor_awaiter final : private suspension {
 public:
  explicit executor_awaiter(executor& target) noexcept : target_(target) {}

  [[nodiscard]] static bool await_ready() noexcept { return false; }

  template <class Promise>
  void await_suspend(std::coroutine_handle<Promise> awaiting,
                     source_line line = source_line::here()) {
    set_site(note_line(awaiting, line));
    resume_on(target_, chain_of(awaiting), awaiting);
  }

  void await_resume() { throw_if_refused(); }

 private:
  executor& target_;
};

class queue_awaiter final : private suspension {
 public:
  explicit queue_awaiter(queue_node& target) noexcept : target_(&target) {}

  [[nodiscard]] static bool await_ready() noexcept { return false; }

  template <class Promise>
  void await_suspend(std::coroutine_handle<Promise> awaiting,
                     source_line line = source_line::here()) {
    set_site(note_line(awaiting, line));
    resume_in(*target_.get(), chain_of(awaiting), awaiting, turn_);
  }

  void await_resume() {
    turn_->result().take();
    throw_if_refused();
  }

 private:
  queue_ref target_;
  future_handle<void> turn_;
};

inline executor_awaiter awaiter_for(executor& target) noexcept { return executor_awaiter(target); }
inline queue_awaiter awaiter_for(queue_node& target) noexcept { return queue_awaiter(target); }

class token_awaiter : public std::suspend_always {
 public:
  template <class Promise>
  bool await_suspend(std::coroutine_handle<Promise> awaiting) {
    token_ = token_of(chain_of(awaiting));
    return false;
  }

  cancel_token await_resume() noexcept { return std::move(token_); }

 private:
  cancel_token token_;
};

struct this_cancel_token_t {
  token_awaiter operator co_await() const noexcept { return {}; }
};

template <class T>
struct awaitable_input<tine::task<T>> {
  using value_type = T;

  static future<T> prepare(tine::task<T>& work) {
    return coroutine_promise<T>::prepare_child(work);
  }
  static void start(tine::task<T>& work) noexcept { coroutine_promise<T>::start_child(work); }
};

}  // namespace detail
}  // namespace tine

#endif
