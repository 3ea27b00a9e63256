#include "platform/process.hpp"

#include <cstdlib>

#include <pthread.h>
#include <unistd.h>

constinit std::uint8_t tine::detail::process_generation = 0;

namespace tine::detail::platform {

void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept {
  pthread_atfork(before, in_parent, in_child);
}

void on_exit(void (*handler)()) noexcept { static_cast<void>(std::atexit(handler)); }

int process_id() noexcept { return getpid(); }

std::optional<std::string> environment_variable(const std::string& name) {
  const char* value = secure_getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): only read
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace tine::detail::platform
