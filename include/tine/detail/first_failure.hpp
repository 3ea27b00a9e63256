#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <utility>

#include <tine/detail/unwinding.hpp>

namespace tine::detail {

/// Throws the task_cancelled of an algorithm whose token has cut it short.
[[noreturn]] TINE_API TINE_COLD void throw_cut_short();

/// Keeps the first exception of an algorithm's pieces, and stops the pieces that come after it.
/// The whole algorithm is an attempt too, or a join's bad_alloc would pass a kept exception by.
///
/// Relaxed: the marks only elect the keeper, and the joins order error_ before rethrow().
class TINE_API first_failure {
 public:
  [[nodiscard]] bool has_failed() const noexcept {
    return marks_.load(std::memory_order_relaxed) != 0;
  }

  /// Stops the pieces for a cancellation. An exception that comes later still takes its place.
  void cut_short() noexcept { marks_.fetch_or(is_cut_short, std::memory_order_relaxed); }

  /// Throws nothing. A piece that ends its thread counts as a failure.
  template <class Piece>
  void attempt(Piece&& piece) {
    TINE_TRY {
      if (!has_failed()) {
        std::forward<Piece>(piece)();
      }
    }
    TINE_CATCH_ALL { keep_caught_exception(); }
  }

  void rethrow() {
    if (TINE_UNLIKELY(has_failed())) {
      error_ != nullptr ? std::rethrow_exception(std::exchange(error_, nullptr))
                        : throw_cut_short();
    }
  }

 private:
  static constexpr std::uint8_t has_error = 1;
  static constexpr std::uint8_t is_cut_short = 2;

  TINE_COLD void keep_caught_exception();

  std::atomic<std::uint8_t> marks_{0};
  std::exception_ptr error_;
};

}  // namespace tine::detail
