#pragma once

/// @file
/// tine::asio_poller, which has a tine executor's workers run an Asio `io_context`.

#include <cstddef>
#include <type_traits>
#include <utility>  // Before Asio, because Boost 1.74 uses it without including it.

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include <tine/asio/executor.hpp>
#include <tine/detail/asio_link.hpp>
#include <tine/detail/poller.hpp>
#include <tine/detail/unwinding.hpp>
#include <tine/managed_block.hpp>
#include <tine/registry.hpp>

namespace tine {
namespace detail {

template <class T>
struct interrupt_allocator {
  using value_type = T;

  explicit interrupt_allocator(asio_link::interrupt_slot* only) noexcept : slot(only) {}
  template <class U>
  explicit interrupt_allocator(const interrupt_allocator<U>& other) noexcept : slot(other.slot) {}

  T* allocate(std::size_t /*one*/) noexcept {
    static_assert(sizeof(T) <= sizeof(slot->room));
    return reinterpret_cast<T*>(slot->room.data());
  }
  void deallocate(T* /*room*/, std::size_t /*one*/) noexcept { slot->is_taken = false; }

  bool operator==(const interrupt_allocator& other) const noexcept { return slot == other.slot; }
  bool operator!=(const interrupt_allocator& other) const noexcept { return slot != other.slot; }

  asio_link::interrupt_slot* slot;
};

/// A handler that does nothing, and brings its own memory so that queueing it cannot fail.
struct interruption {
  using allocator_type = interrupt_allocator<std::byte>;

  [[nodiscard]] allocator_type get_allocator() const noexcept { return allocator_type(slot); }
  void operator()() const noexcept {}

  asio_link::interrupt_slot* slot;
};

}  // namespace detail

/// While it lives, a tine executor's workers run an io_context between their tasks.
///
/// Both must outlive it. Nobody else may run the io_context meanwhile, and its concurrency hint
/// must allow several threads, as the default does. Polling ends for good when the io_context is
/// stopped, or when the executor has shut down and has no task left.
class asio_poller final : private detail::poller {
 public:
  /// The type of Asio executor that get_executor() returns.
  using executor_type = asio_executor;

  /// Has the workers of `target` run `polled` from now on. `target` is a tag or an executor; it
  /// cannot be a task_queue, which has no threads.
  ///
  /// Throws std::logic_error if `target` or `polled` has a poller already. Throws
  /// rejected_execution if the executor has shut down, std::system_error if it has no thread and
  /// cannot start one, and std::invalid_argument for an unknown tag or a bad `TINE_` variable.
  template <class Target, class = detail::if_target<Target>>
  asio_poller(Target&& target, boost::asio::io_context& polled)
      : polled_(polled),
        link_(detail::asio_link::open(polled, detail::resolve(target))),
        keep_running_(polled.get_executor()) {
    static_assert(std::is_same_v<detail::if_target<Target>, executor&>,
                  "tine: a poller needs an executor's threads, and a task_queue has none.");
    TINE_TRY { detail::attach_poller(*link_.target(), *this); }
    TINE_CATCH_ALL {
      link_.close();
      TINE_RETHROW;
    }
  }

  /// Stops the polling. It destroys the handlers of get_executor() that have not started, and waits
  /// for all that have, so a handler must not destroy its own poller. Pending operations stay in
  /// the `io_context`.
  ~asio_poller() {
    executor& target = *link_.target();
    link_.close();
    detail::detach_poller(target, *this);
  }

  /// Returns the Asio executor with which to make sockets, timers and strands.
  ///
  /// The `io_context`'s own executor works too, but one of its handlers can keep others waiting
  /// until it returns, forks or calls managed_block.
  [[nodiscard]] executor_type get_executor() const noexcept { return {link_, false, false}; }

  /// Blocks until the executor of get_executor() has no handler and no pending operation left. A
  /// call from one of those handlers could never return, so it throws std::system_error.
  void join() { link_.join(); }

 private:
  bool poll() override { return polled_.poll_one() > 0; }
  bool wait() override { return polled_.run_one() > 0; }

  /// One that is still queued serves for this one too: whoever runs it looks at the waiter next.
  void interrupt() noexcept override {
    if (!link_.interrupt.is_taken.exchange(true)) {
      boost::asio::post(polled_, detail::interruption{&link_.interrupt});
    }
  }

  boost::asio::io_context& polled_;
  detail::asio_link& link_;
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> keep_running_;
};

}  // namespace tine
