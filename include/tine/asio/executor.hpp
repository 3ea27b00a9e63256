#pragma once

#include <type_traits>
#include <utility>  // Before Asio, because Boost 1.74 uses it without including it.

#include <boost/asio/execution.hpp>
#include <boost/asio/execution_context.hpp>

#include <tine/detail/asio_link.hpp>
#include <tine/detail/poller.hpp>
#include <tine/executor.hpp>

namespace tine {

/// An Asio executor whose handlers run on a tine executor. Get one from an asio_context or an
/// asio_poller, and use its properties through asio::require, prefer and query.
///
/// Handlers are continuations, so queue_capacity never refuses one. What a queued handler throws
/// goes to the exception handler.
class asio_executor {
  using blocking = boost::asio::execution::blocking_t;
  using outstanding_work = boost::asio::execution::outstanding_work_t;

 public:
  asio_executor(const asio_executor& other) noexcept
      : asio_executor(*other.link_, other.never_blocks_, other.is_tracked_) {}
  asio_executor(asio_executor&& other) noexcept
      : link_(other.link_),
        never_blocks_(other.never_blocks_),
        is_tracked_(std::exchange(other.is_tracked_, false)) {}

  asio_executor& operator=(asio_executor other) noexcept {
    std::swap(link_, other.link_);
    std::swap(never_blocks_, other.never_blocks_);
    std::swap(is_tracked_, other.is_tracked_);
    return *this;
  }

  ~asio_executor() {
    if (is_tracked_) {
      link_->work_finished();
    }
  }

  /// Calls `fn` here if running_in_this_thread(), unless blocking.never was required.
  /// Otherwise queues it.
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

  /// Whether this is one of the tine executor's threads, or on a queue, one of the context's
  /// handlers.
  [[nodiscard]] bool running_in_this_thread() const noexcept {
    return link_->target() != nullptr ? current_executor() == link_->target()
                                      : link_->is_in_queued_handler();
  }

  [[nodiscard]] asio_executor require(blocking::never_t /*property*/) const noexcept {
    return {*link_, true, is_tracked_};
  }
  [[nodiscard]] asio_executor require(blocking::possibly_t /*property*/) const noexcept {
    return {*link_, false, is_tracked_};
  }
  [[nodiscard]] asio_executor require(outstanding_work::tracked_t /*property*/) const noexcept {
    return {*link_, never_blocks_, true};
  }
  [[nodiscard]] asio_executor require(outstanding_work::untracked_t /*property*/) const noexcept {
    return {*link_, never_blocks_, false};
  }

  [[nodiscard]] blocking query(blocking /*property*/) const noexcept {
    return never_blocks_ ? blocking(blocking::never_t()) : blocking(blocking::possibly_t());
  }
  [[nodiscard]] outstanding_work query(outstanding_work /*property*/) const noexcept {
    return is_tracked_ ? outstanding_work(outstanding_work::tracked_t())
                       : outstanding_work(outstanding_work::untracked_t());
  }
  [[nodiscard]] boost::asio::execution_context& query(
      boost::asio::execution::context_t /*property*/) const noexcept {
    return link_->context();
  }

  friend bool operator==(const asio_executor& left, const asio_executor& right) noexcept {
    return left.link_ == right.link_ && left.never_blocks_ == right.never_blocks_ &&
           left.is_tracked_ == right.is_tracked_;
  }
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
