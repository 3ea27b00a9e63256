#include <exception>
#include <memory>
#include <mutex>
#include <utility>

#include <tine/detail/task.hpp>
#include <tine/errors.hpp>

#include "diagnostics/immortal.hpp"
#include "diagnostics/log.hpp"

namespace tine {
namespace {

// Shared, so that a call in progress keeps its handler while another thread replaces it.
constinit detail::immortal<std::shared_ptr<const exception_handler>> users_handler;

void log_exception(const char* what_happened, const std::exception_ptr& error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& thrown) {
    detail::log(detail::severity::error, "%s: %s", what_happened, thrown.what());
  } catch (...) {
    detail::log(detail::severity::error, "%s, which is not a std::exception", what_happened);
  }
}

}  // namespace

exception_handler set_exception_handler(exception_handler handler) {
  auto swapped = handler ? std::make_shared<const exception_handler>(std::move(handler)) : nullptr;
  {
    const std::lock_guard lock(detail::diagnostics_mutex());
    users_handler->swap(swapped);
  }
  return swapped != nullptr ? *swapped : nullptr;
}

void detail::report_lost_exception(const std::exception_ptr& error) noexcept {
  std::shared_ptr<const exception_handler> handler;
  {
    const std::lock_guard lock(diagnostics_mutex());
    handler = *users_handler;
  }
  try {
    if (handler != nullptr) {
      (*handler)(error);
      return;
    }
  } catch (...) {
    log_exception("the exception handler threw an exception", std::current_exception());
  }
  log_exception("a task threw an exception that nobody can receive", error);
}

}  // namespace tine
