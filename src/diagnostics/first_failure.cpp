#include <tine/cancel_token.hpp>
#include <tine/detail/first_failure.hpp>
#include <tine/errors.hpp>

namespace tine::detail {

void throw_cut_short() { throw task_cancelled("tine: the algorithm was cancelled"); }

void first_failure::keep_caught_exception() {
  if ((marks_.fetch_or(has_error, std::memory_order_relaxed) & has_error) == 0) {
    error_ = caught_exception();
    rethrow_if_thread_is_ending();
  } else if (is_thread_ending() || !is_cancellation(std::current_exception())) {
    report_caught_exception();
  }
}

}  // namespace tine::detail
