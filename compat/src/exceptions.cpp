#include <exception>
#include <string>

#include <absl/base/dynamic_annotations.h>

#include <tine/compat/detail/held_error.hpp>
#include <tine/compat/exceptions.hpp>

namespace tine::compat {
namespace {

std::string message_of(const Throwable& cause) {
  try {
    if (cause) {
      std::rethrow_exception(cause);
    }
    return "";
  } catch (const std::exception& known) {
    return known.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

}  // namespace

Exception::Exception(Throwable cause) : Exception(message_of(cause), cause) {}

// The standard library counts an exception's references in code that ThreadSanitizer cannot see. If
// this is the last one, the sanitizer would take the freeing for a race with an earlier handler.
void detail::drop_shared_error(Throwable& error) noexcept {
  ABSL_ANNOTATE_IGNORE_WRITES_BEGIN();
  error = nullptr;
  ABSL_ANNOTATE_IGNORE_WRITES_END();
}

void detail::throw_null(const char* what) {
  throw NullPointerException(std::string("tine: ") + what + " is null");
}

void detail::throw_class_cast() {
  throw ClassCastException("tine: the object is not of the type that it was cast to");
}

}  // namespace tine::compat
