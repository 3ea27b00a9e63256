#include "platform/process.hpp"

#include <cstdlib>

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <absl/cleanup/cleanup.h>

#include "platform/thread.hpp"

constinit std::uint8_t tine::detail::process_generation = 0;

namespace tine::detail::platform {

void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept {
  pthread_atfork(before, in_parent, in_child);
}

void on_exit(void (*handler)()) noexcept { static_cast<void>(std::atexit(handler)); }

void watch_main_thread(void (*at_exit)(), void (*at_own_end)()) noexcept {
  // exit() destroys its caller's thread_local objects first, and runs no destructor of a key.
  // pthread_exit() in the main thread does the opposite.
  static constinit thread_exit_hook own_end([](void* call) {
    has_main_thread_ended = true;
    reinterpret_cast<void (*)()>(call)();
  });
  static constinit thread_local bool is_watched = false;
  if (!is_watched && syscall(SYS_gettid) == getpid()) {
    is_watched = true;
    static thread_local const absl::Cleanup exit_watch = [at_exit] { at_exit(); };
    own_end.arm(reinterpret_cast<void*>(at_own_end));
  }
}

int process_id() noexcept { return getpid(); }

std::optional<std::string> environment_variable(const std::string& name) {
  const char* value = secure_getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): only read
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace tine::detail::platform
