#include "platform/process.hpp"

#include <cstdlib>
#include <ctime>

#include <pthread.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/match.h>

#include "platform/thread.hpp"

constinit std::uint8_t tine::detail::process_generation = 0;

namespace tine::detail::platform {
namespace {

// Set as the library is loaded. Sequentially consistent: it carries no data.
constinit std::atomic<void (*)()> exit_watcher{nullptr};

}  // namespace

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
    exit_watcher = at_exit;
    static thread_local const absl::Cleanup exit_watch = [at_exit] { at_exit(); };
    own_end.arm(reinterpret_cast<void*>(at_own_end));
  }
}

#ifndef __GLIBC__
void renew_exit_watch() noexcept {
  // A handler cannot be taken back. Sequentially consistent: it carries no data.
  static constinit std::atomic<int> renewals_left{1000};
  if (exit_watcher != nullptr && renewals_left > 0 && --renewals_left >= 0) {
    on_exit(exit_watcher);
  }
}
#endif

int process_id() noexcept { return getpid(); }

std::chrono::nanoseconds process_cpu_time() noexcept {
  timespec used{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

int count_process_threads() noexcept {
  struct stat folder {};  // It has a link for each thread, as well as a folder's usual two.
  return stat("/proc/self/task", &folder) == 0 ? static_cast<int>(folder.st_nlink) - 2 : 0;
}

std::optional<std::string> environment_variable(const std::string& name) {
  const char* value = secure_getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): only read
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::vector<std::string> environment_names(const char* prefix) {
  std::vector<std::string> names;
  for (char** next = environ; next != nullptr && *next != nullptr; ++next) {
    const absl::string_view assignment = *next;
    if (absl::StartsWithIgnoreCase(assignment, prefix)) {
      names.emplace_back(assignment.substr(0, assignment.find('=')));
    }
  }
  return names;
}

}  // namespace tine::detail::platform
