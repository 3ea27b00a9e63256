#pragma once

/// @file
/// tine::asio_executor, the Asio executor of an asio_context or an asio_poller.

#include <type_traits>
#include <utility>  // Before Asio, because Boost 1.74 uses it without including it.

#include <boost/asio/execution.hpp>
#include <boost/asio/execution_context.hpp>

#include <tine/detail/asio_link.hpp>
#include <tine/detail/poller.hpp>
#include <tine/executor.hpp>

namespace tine {

/// An Asio executor whose handlers run on a tine executor.
///
/// Get one from an asio_context or an asio_poller, and use its properties through `asio::require`,
/// `asio::prefer` and `asio::query`. A handler continues work that was accepted already, so
/// executor_options::queue_capacity never refuses one. What a queued handler throws goes to the
/// exception handler (see set_exception_handler).
class asio_executor {
  using blocking = boost::asio::execution::blocking_t;
  using outstanding_work = boost::asio::execution::outstanding_work_t;

 public:
  /// Makes an executor for the same context, with the same properties. If `other` counts as
  /// outstanding work, so does the copy.
  asio_executor(const asio_executor& other) noexcept
      : asio_executor(*other.link_, other.never_blocks_, other.is_tracked_) {}

  /// Takes over the context and the properties of `other`, which no longer counts as outstanding
  /// work.
  asio_executor(asio_executor&& other) noexcept
      : link_(other.link_),
        never_blocks_(other.never_blocks_),
        is_tracked_(std::exchange(other.is_tracked_, false)) {}

  /// Gives this executor the context and the properties of `other`, and ends any outstanding work
  /// that it stood for.
  asio_executor& operator=(asio_executor other) noexcept {
    std::swap(link_, other.link_);
    std::swap(never_blocks_, other.never_blocks_);
    std::swap(is_tracked_, other.is_tracked_);
    return *this;
  }

  /// Ends the outstanding work that this executor stood for, if it was made with
  /// `outstanding_work.tracked`. It does not wait for any handler.
  ~asio_executor() {
    if (is_tracked_) {
      link_->work_finished();
    }
  }

  /// Runs the handler `fn` on the tine executor.
  ///
  /// If running_in_this_thread() is true and `blocking.never` was not required, `fn` is called
  /// before this returns, and its exception reaches the caller. Otherwise `fn` is queued.
  template <class Fn>
  void execute(Fn&& fn) const {
    if (!never_blocks_ && !link_->is_stopped() &&
        (link_->target() != nullptr ? detail::resume_as_worker_of(*link_->target())
                                    : link_->is_in_queued_handler())) {
      std::decay_t<Fn> own(std::forward<Fn>(fn));
      own();
    } else {
      link_->post(std::forward<Fn>(fn));
    }
  }

  /// Returns whether the calling thread is one of the tine executor's threads. For a context on a
  /// task_queue, returns whether the caller is in one of that context's handlers.
  [[nodiscard]] bool running_in_this_thread() const noexcept {
    return link_->target() != nullptr ? current_executor() == link_->target()
                                      : link_->is_in_queued_handler();
  }

  /// Returns a copy of this executor whose execute() always queues the handler.
  [[nodiscard]] asio_executor require(blocking::never_t /*property*/) const noexcept {
    return {*link_, true, is_tracked_};
  }

  /// Returns a copy of this executor whose execute() may call the handler before it returns.
  [[nodiscard]] asio_executor require(blocking::possibly_t /*property*/) const noexcept {
    return {*link_, false, is_tracked_};
  }

  /// Returns a copy of this executor that counts as outstanding work while it lives, so that the
  /// `join` of its context waits for it.
  [[nodiscard]] asio_executor require(outstanding_work::tracked_t /*property*/) const noexcept {
    return {*link_, never_blocks_, true};
  }

  /// Returns a copy of this executor that does not count as outstanding work.
  [[nodiscard]] asio_executor require(outstanding_work::untracked_t /*property*/) const noexcept {
    return {*link_, never_blocks_, false};
  }

  /// Returns `blocking.never` if execute() always queues its handler, and otherwise
  /// `blocking.possibly`.
  [[nodiscard]] blocking query(blocking /*property*/) const noexcept {
    return never_blocks_ ? blocking(blocking::never_t()) : blocking(blocking::possibly_t());
  }

  /// Returns `outstanding_work.tracked` if this executor counts as outstanding work, and otherwise
  /// `outstanding_work.untracked`.
  [[nodiscard]] outstanding_work query(outstanding_work /*property*/) const noexcept {
    return is_tracked_ ? outstanding_work(outstanding_work::tracked_t())
                       : outstanding_work(outstanding_work::untracked_t());
  }

  /// Returns this executor's execution context: the asio_context, or the `io_context` that the
  /// asio_poller runs.
  [[nodiscard]] boost::asio::execution_context& query(
      boost::asio::execution::context_t /*property*/) const noexcept {
    return link_->context();
  }

  /// Returns whether two executors come from the same context or poller, and have the same
  /// properties.
  friend bool operator==(const asio_executor& left, const asio_executor& right) noexcept {
    return left.link_ == right.link_ && left.never_blocks_ == right.never_blocks_ &&
           left.is_tracked_ == right.is_tracked_;
  }

  /// Returns whether two executors come from different contexts or pollers, or differ in a
  /// property.
  friend bool operator!=(const asio_executor& left, const asio_executor& right) noexcept {
    return !(left == right);
  }

 private:
  friend class asio_context;
  friend class asio_poller;

  asio_executor(detail::asio_link& link, bool never_blocks, bool is_tracked) noexcept
      : link_(&link), never_blocks_(never_blocks), is_tracked_(is_tracked) {
    if (is_tracked_) {
      link_->work_started();
    }
  }

  detail::asio_link* link_;
  bool never_blocks_;
  bool is_tracked_;
};

}  // namespace tine
