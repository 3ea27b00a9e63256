#include <exception>

#include <tine/compat/detail/native_futures.hpp>
#include <tine/errors.hpp>

namespace tine::compat::detail {

Throwable error_from_native(const Throwable& error) {
  return instanceOf<task_cancelled>(error) ? std::make_exception_ptr(CancellationException(error))
                                           : error;
}

Throwable error_for_native(const Throwable& error) {
  const Throwable cause = instanceOf<CompletionException>(error) ? getCause(error) : nullptr;
  const Throwable& plain = cause ? cause : error;
  return instanceOf<CancellationException>(plain)
             ? std::make_exception_ptr(task_cancelled(getMessage(plain)))
             : plain;
}

}  // namespace tine::compat::detail
