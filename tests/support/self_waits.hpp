#pragma once

#include <functional>
#include <system_error>

namespace tine::test {

/// Whether `wait` throws what a wait for its own thread does.
inline bool is_refused(const std::function<void()>& wait) {
  try {
    wait();
  } catch (const std::system_error& error) {
    return error.code() == std::errc::resource_deadlock_would_occur;
  }
  return false;
}

}  // namespace tine::test
