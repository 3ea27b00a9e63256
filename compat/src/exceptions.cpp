#include <exception>
#include <string>

#include <tine/compat/detail/held_error.hpp>
#include <tine/compat/exceptions.hpp>
#include <tine/detail/sanitizer.hpp>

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

void detail::drop_shared_error(Throwable& error) noexcept {
  tine::detail::sanitizer::drop_unchecked([&] { error = nullptr; });
}

void detail::throw_null(const char* what) {
  throw NullPointerException(std::string("tine: ") + what + " is null");
}

void detail::throw_class_cast() {
  throw ClassCastException("tine: the object is not of the type that it was cast to");
}

}  // namespace tine::compat
