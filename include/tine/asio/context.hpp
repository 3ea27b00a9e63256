#pragma once

#include <tine/asio/executor.hpp>
#include <tine/detail/asio_link.hpp>
#include <tine/registry.hpp>

namespace tine {

/// An Asio execution context on a tine executor's threads: use it as an asio::thread_pool.
///
/// The tine executor must outlive it. If that refuses or cancels a handler, which it does only
/// after a shutdown, the context stops. Timers and sockets work, through a thread that Asio starts
/// for its reactor; an asio_poller needs no such thread.
class asio_context : public boost::asio::execution_context {
 public:
  using executor_type = asio_executor;

  explicit asio_context(executor& target) : link_(detail::asio_link::open(*this, target)) {}
  explicit asio_context(const tag& target) : asio_context(registry().get(target)) {}

  /// On a task_queue, each handler is one of its tasks. With a limit of 1 that makes a strand.
  explicit asio_context(const detail::queue_target& target)
      : link_(detail::asio_link::open(*this, detail::resolve(target))) {}

  /// Stops and joins, so it must not run in one of the context's own handlers.
  ~asio_context() { link_.close(); }

  [[nodiscard]] executor_type get_executor() const noexcept { return {link_, false, false}; }

  /// From now on, handlers that have not started are destroyed instead. Does not wait.
  void stop() noexcept { link_.stop(); }

  /// Waits until no handler is queued or running and, unless stopped, no work is tracked, as that
  /// of a pending operation or a work guard is. The context stays usable. In one of its own
  /// handlers this could never return, so it throws std::system_error.
  void join() { link_.join(); }

 private:
  detail::asio_link& link_;
};

}  // namespace tine
