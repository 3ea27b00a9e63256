#include <exception>
#include <future>
#include <stdexcept>

#include <tine/cancel_token.hpp>
#include <tine/detail/unwinding.hpp>
#include <tine/errors.hpp>

#include "diagnostics/error_from.hpp"

namespace tine::detail {

void throw_future_error(std::future_errc code) { throw std::future_error(code); }
void throw_invalid_argument(const char* message) { throw std::invalid_argument(message); }
void throw_logic_error(const char* message) { throw std::logic_error(message); }

std::exception_ptr broken_promise_error() noexcept {
  return error_from([] { return std::future_error(std::future_errc::broken_promise); });
}

std::exception_ptr stopped_error() noexcept {
  return error_from(
      [] { return task_cancelled("tine: the executor was stopped before the task started"); });
}

bool is_cancellation(const std::exception_ptr& error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const task_cancelled&) {
    return true;
  } catch (...) {
    return false;
  }
}

// What ends a thread is no C++ object, so an exception_ptr cannot hold it.
bool is_thread_ending() noexcept { return std::current_exception() == nullptr; }

std::exception_ptr caught_exception() noexcept {
  return is_thread_ending() ? broken_promise_error() : std::current_exception();
}

void rethrow_if_thread_is_ending() {
  if (is_thread_ending()) {
    throw;
  }
}

void report_caught_exception() {
  rethrow_if_thread_is_ending();
  report_lost_exception(std::current_exception());
}

}  // namespace tine::detail
