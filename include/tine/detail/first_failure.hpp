#pragma once

#include <atomic>
#include <exception>
#include <utility>

#include <tine/detail/task.hpp>

namespace tine::detail {

/// Keeps the first exception of an algorithm's pieces, and stops the pieces that come after it.
/// The whole algorithm is an attempt too, or a join's bad_alloc would pass a kept exception by.
///
/// Relaxed: the flag only elects the keeper, and the joins order error_ before rethrow().
class first_failure {
 public:
  [[nodiscard]] bool has_failed() const noexcept { return failed_.load(std::memory_order_relaxed); }

  template <class Piece>
  void attempt(Piece&& piece) noexcept {
    try {
      if (!has_failed()) {
        std::forward<Piece>(piece)();
      }
    } catch (...) {
      if (failed_.exchange(true, std::memory_order_relaxed)) {
        report_lost_exception(std::current_exception());
      } else {
        error_ = std::current_exception();
      }
    }
  }

  void rethrow() {
    if (has_failed()) {
      std::rethrow_exception(std::exchange(error_, nullptr));
    }
  }

 private:
  std::atomic<bool> failed_{false};
  std::exception_ptr error_;
};

}  // namespace tine::detail
