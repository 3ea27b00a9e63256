#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>  // Before Asio, because Boost 1.74 uses it without including it.

#include <boost/asio/execution_context.hpp>

#include <tine/detail/running_task.hpp>
#include <tine/detail/unwinding.hpp>
#include <tine/errors.hpp>
#include <tine/executor.hpp>
#include <tine/managed_block.hpp>
#include <tine/post.hpp>

namespace tine::detail {

/// Whether `Fn` may be a strand's turn, which runs the handlers of many posters in a row. A
/// polymorphic executor hides what it is given, so that may be one too. Asio keeps the types of
/// both private, and so they are known by name.
template <class Fn>
constexpr bool may_run_others_handlers() noexcept {
  constexpr std::string_view name = __PRETTY_FUNCTION__;
  return name.find("strand_executor_service") != std::string_view::npos ||
         name.find("executor_function") != std::string_view::npos;
}

/// As bound_call, but in the context of the thread that calls it, which it then puts back.
template <class Fn>
class contextless_call {
 public:
  contextless_call(std::in_place_t /*tag*/, Fn fn) : fn_(std::move(fn)) {}

  void operator()() {
    const context_snapshot own;
    const context_scope restored_afterwards(own);
    fn_();
  }

 private:
  Fn fn_;
};

/// Joins an Asio execution context to a tine executor, and counts the work between them.
///
/// It is a service of the context, so that it outlives every pending operation's executor.
class asio_link final : public boost::asio::execution_context::service {
 public:
  using key_type = asio_link;
  static inline boost::asio::execution_context::id id;  // The key where there is no RTTI.

  explicit asio_link(boost::asio::execution_context& owner) : service(owner) {}

  /// Throws std::logic_error if `context` is linked already.
  static asio_link& open(boost::asio::execution_context& context, destination target) {
    auto& link = boost::asio::use_service<asio_link>(context);
    const std::lock_guard<std::mutex> lock(link.mutex_);
    if (std::exchange(link.is_open_, true)) {
      throw_logic_error("tine: this io_context already has an asio_poller");
    }
    link.queue_ = queue_ref(target.queue);
    link.target_ = target.pool;
    link.is_stopped_ = false;
    return link;
  }

  void close() {
    stop();
    join();
    const std::lock_guard<std::mutex> lock(mutex_);
    is_open_ = false;
  }

  /// Null if handlers go to a queue.
  [[nodiscard]] executor* target() const noexcept { return target_; }
  [[nodiscard]] bool is_stopped() const noexcept { return is_stopped_; }

  /// Room for the one handler that interrupts a poller, which may stay queued after the poller.
  struct interrupt_slot {
    std::atomic<bool> is_taken{false};
    alignas(std::max_align_t) std::array<std::byte, 128> room{};
  } interrupt;

  void work_started() noexcept { ++tracked_; }
  void work_finished() noexcept { count_down(tracked_); }

  /// Asio submits from destructors and from its own threads, where an exception would end the
  /// process. So a refusal goes to the exception handler, and stops the link.
  template <class Fn>
  void post(Fn&& fn) {
    handler<std::decay_t<Fn>> counted(*this, std::forward<Fn>(fn));
    if (is_stopped_) {  // Read after the count rose: either join() waits, or this sees the stop.
      return;
    }
    using in_context =
        std::conditional_t<may_run_others_handlers<std::decay_t<Fn>>(),
                           contextless_call<decltype(counted)>, bound_call_for<decltype(counted)>>;
    task* work = new posted_task<in_context>(std::in_place, std::move(counted));
    executor* pool = target();
    enqueue_or_report(pool != nullptr ? destination(*pool) : destination(*queue_.get()), work);
  }

  [[nodiscard]] bool is_in_queued_handler() const noexcept {
    return link_of_running_handler() == this;
  }

  void stop() noexcept {
    const std::lock_guard<std::mutex> lock(mutex_);
    is_stopped_ = true;
    changed_.notify_all();
  }

  void join() {
    if (is_in_queued_handler()) {
      throw_waiting_for_itself("join on an Asio context");
    }
    const blocking_scope blocked;
    std::unique_lock<std::mutex> lock(mutex_);
    changed_.wait(lock, [this] { return handlers_ == 0 && (tracked_ == 0 || is_stopped_); });
  }

 private:
  /// Counted until its function is destroyed.
  template <class Fn>
  class handler {
   public:
    template <class Source>
    handler(asio_link& link, Source&& fn) : fn_(std::forward<Source>(fn)), link_(&link) {
      ++link.handlers_;
    }
    // NOLINTNEXTLINE(performance-noexcept-move-constructor): it is as safe as the function's own
    handler(handler&& other) noexcept(std::is_nothrow_move_constructible_v<Fn>)
        : fn_(std::move(other.fn_)), link_(std::exchange(other.link_, nullptr)) {
      other.fn_.reset();  // What is left of it may refer to the context too.
    }
    handler& operator=(handler&&) = delete;

    ~handler() {
      if (link_ == nullptr) {
        return;
      }
      if (!was_reached_) {
        link_->stop();  // A strand that loses a turn keeps its work for ever.
      }
      fn_.reset();
      link_->count_down(link_->handlers_);
    }

    void operator()() {
      was_reached_ = true;
      if (!link_->is_stopped_) {
        link_of_running_handler() = link_;
        const scope_exit leave([] { link_of_running_handler() = nullptr; });
        (*fn_)();
      }
    }

   private:
    std::optional<Fn> fn_;
    asio_link* link_;
    bool was_reached_ = false;
  };

  /// One is enough: no wait runs a handler, so this thread is in at most one that post() queued.
  static const asio_link*& link_of_running_handler() noexcept {
    static thread_local const asio_link* running = nullptr;
    return running;
  }

  void shutdown() override {}

  /// A count reaches zero only under the mutex, because its waiter may then destroy the link.
  void count_down(std::atomic<std::size_t>& count) noexcept {
    for (std::size_t seen = count; seen > 1;) {
      if (count.compare_exchange_weak(seen, seen - 1)) {
        return;
      }
    }
    const std::lock_guard<std::mutex> lock(mutex_);
    --count;
    changed_.notify_all();
  }

  std::atomic<executor*> target_{nullptr};
  queue_ref queue_;  // Only an asio_context has one, and that opens its link once.
  std::atomic<bool> is_stopped_{false};
  std::atomic<std::size_t> handlers_{0};  // Queued or running.
  std::atomic<std::size_t> tracked_{0};   // Executors with outstanding_work.tracked.
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_open_ = false;  // Guarded by mutex_.
};

}  // namespace tine::detail
