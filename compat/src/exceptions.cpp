#include <exception>
#include <string>

#include <tine/compat/detail/held_error.hpp>
#include <tine/compat/exceptions.hpp>
#include <tine/detail/sanitizer.hpp>

namespace tine::compat {

std::string getMessage(const Throwable& error) {
  try {
    if (error) {
      std::rethrow_exception(error);
    }
    return "";
  } catch (const std::exception& known) {
    return known.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

Throwable getCause(const Throwable& error) noexcept {
  try {
    if (error) {
      std::rethrow_exception(error);
    }
    return nullptr;
  } catch (const Exception& known) {
    return known.getCause();
  } catch (...) {
    return nullptr;
  }
}

Throwable detail::if_being_handled(const std::exception& error) noexcept {
  const Throwable current = std::current_exception();
  try {
    if (current) {
      std::rethrow_exception(current);
    }
    return nullptr;
  } catch (const std::exception& handled) {
    return &handled == &error ? current : nullptr;
  } catch (...) {
    return nullptr;
  }
}

Exception::Exception(Throwable cause) : Exception(compat::getMessage(cause), cause) {}

Exception::Exception(const std::exception& cause)
    : Exception(cause.what(), detail::if_being_handled(cause)) {
  if (!cause_) {
    const auto* known = dynamic_cast<const Exception*>(&cause);
    cause_ = std::make_exception_ptr(known != nullptr ? *known : Exception(cause.what()));
  }
}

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
