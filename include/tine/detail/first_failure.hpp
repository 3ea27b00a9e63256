#pragma once

#include <atomic>
#include <exception>
#include <utility>

#include <tine/detail/unwinding.hpp>

namespace tine::detail {

/// Keeps the first exception of an algorithm's pieces, and stops the pieces that come after it.
/// The whole algorithm is an attempt too, or a join's bad_alloc would pass a kept exception by.
///
/// Relaxed: the flag only elects the keeper, and the joins order error_ before rethrow().
class first_failure {
 public:
  [[nodiscard]] bool has_failed() const noexcept { return failed_.load(std::memory_order_relaxed); }

  /// Throws nothing. A piece that ends its thread counts as a failure.
  template <class Piece>
  void attempt(Piece&& piece) {
    TINE_TRY {
      if (!has_failed()) {
        std::forward<Piece>(piece)();
      }
    }
    TINE_CATCH_ALL {
      if (failed_.exchange(true, std::memory_order_relaxed)) {
        report_caught_exception();
      } else {
        error_ = caught_exception();
        rethrow_if_thread_is_ending();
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
