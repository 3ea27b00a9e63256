#pragma once

/// @file
/// tine::asio_context, which runs Asio handlers on a tine executor.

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
  /// The type of Asio executor that get_executor() returns.
  using executor_type = asio_executor;

  /// Makes a context whose handlers run on `target`, which must outlive it.
  explicit asio_context(executor& target) : link_(detail::asio_link::open(*this, target)) {}

  /// Makes a context whose handlers run on the executor that is registered as `target`. Throws
  /// std::invalid_argument if the tag is unknown.
  explicit asio_context(const tag& target) : asio_context(registry().get(target)) {}

  /// Makes a context whose handlers run as tasks of the task_queue `target`. If the queue has a
  /// limit of 1, they run one at a time, as on an Asio strand.
  explicit asio_context(const detail::queue_target& target)
      : link_(detail::asio_link::open(*this, detail::resolve(target))) {}

  /// Destroys the handlers that have not started, and waits for those that are running. For that
  /// reason, a handler must not destroy its own context.
  ~asio_context() { link_.close(); }

  /// Returns the Asio executor with which to post handlers to this context, and to make sockets,
  /// timers and strands on it.
  [[nodiscard]] executor_type get_executor() const noexcept { return {link_, false, false}; }

  /// Stops the context: from now on, handlers that have not started are destroyed without being
  /// run. It does not wait for the running ones.
  void stop() noexcept { link_.stop(); }

  /// Blocks until no handler is queued or running and no outstanding work is left, such as a
  /// pending operation or a work guard.
  ///
  /// After stop(), outstanding work is not waited for. The context stays usable. A call from one of
  /// the context's own handlers could never return, so it throws std::system_error.
  void join() { link_.join(); }

 private:
  detail::asio_link& link_;
};

}  // namespace tine
