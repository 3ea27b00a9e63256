#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <type_traits>
#include <utility>

#include <tine/detail/adaptive_mutex.hpp>
#include <tine/detail/waiter.hpp>
#include <tine/future.hpp>

namespace tine::detail {

/// What the copies of a shared_future share: a future, which it watches but never takes from.
template <class T>
class shared_result final : private watcher {
 public:
  using reference = std::conditional_t<std::is_void_v<T> || std::is_reference_v<T>, T,
                                       std::add_lvalue_reference_t<const T>>;

  static std::shared_ptr<shared_result> start(future<T> source) {
    future_state<T>& state = future_access::watchable_state(source);
    auto made = std::make_shared<shared_result>(std::move(source));
    made->while_watching_ = made;
    watch(state, *made);
    return made;
  }

  explicit shared_result(future<T> source) noexcept : source_(std::move(source)) {}
  shared_result(const shared_result&) = delete;
  shared_result& operator=(const shared_result&) = delete;
  ~shared_result() {
    if (was_read_.load(std::memory_order_relaxed)) {  // As in note_read().
      state().result().fail(nullptr);
    }
  }

  future<T>& source() noexcept { return source_; }

  /// Only the first call goes on, since each would take one of the few references that a task has.
  bool cancel() { return !was_asked_.exchange(true) && source_.cancel(); }

  /// Only once the source has ended.
  reference read() {
    note_read();
    if (const std::exception_ptr* error = state().error_slot()) {
      std::rethrow_exception(*error);
    }
    if constexpr (!std::is_void_v<T>) {
      return static_cast<reference>(*state().result().peek());
    }
  }

  /// A future of a copy of the result.
  static future<T> branch(const std::shared_ptr<shared_result>& self) {
    require_watchable(self->state());
    auto* made = new copy_waiter(self);
    future<T> branched{future_handle<T>(made)};
    made->describe(wait_subject::shared_future, static_cast<watcher*>(self.get()));
    made->scheduler_id = self->state().scheduler_id;
    std::unique_lock lock(self->mutex);
    // notify() comes after the source is done, so it will find a waiter that joins now.
    if (!self->source_.is_ready()) {
      self->copy_ = [](shared_result& from, copy_waiter& to) noexcept { from.copy_to(to); };
      self->waiters_.join(*made);
      return branched;
    }
    lock.unlock();
    made->end_unshared();
    self->copy_to(*made);
    return branched;
  }

  adaptive_mutex mutex;

 private:
  using copy_waiter = plain_waiter<T, shared_result>;

  future_state<T>& state() noexcept { return *future_access::handle_of(source_); }

  void note_read() noexcept {
    // Relaxed: the shared pointer orders it before the destructor.
    if (!was_read_.load(std::memory_order_relaxed)) {
      was_read_.store(true, std::memory_order_relaxed);
    }
  }

  void copy_to(copy_waiter& target) noexcept {
    note_read();
    if (const std::exception_ptr* error = state().error_slot()) {
      state().was_cancelled() ? target.set_cancelled(*error) : target.result().fail(*error);
    } else {
      target.result().capture([this]() -> T { return read(); });
    }
  }

  void notify(future_base& /*source*/) noexcept override {
    const std::shared_ptr<shared_result> self = std::move(while_watching_);
    served_waiters<copy_waiter> served;
    {
      const std::lock_guard lock(mutex);
      served.take_all(waiters_);
    }
    served.for_each([this](copy_waiter& each) { copy_(*this, each); });
  }

  future<T> source_;
  std::shared_ptr<shared_result> while_watching_;
  wait_line<copy_waiter> waiters_;
  // Set by branch(), so that a value which is never copied need not be copyable. It is no
  // pointer to a member: to call one, GCC 12's -fsanitize=vptr reads an unset temporary.
  void (*copy_)(shared_result&, copy_waiter&) noexcept = nullptr;
  // An exception that somebody has seen is not reported, and an item does not go back.
  std::atomic<bool> was_read_{false};
  std::atomic<bool> was_asked_{false};  // It carries nothing but itself.
};

}  // namespace tine::detail
