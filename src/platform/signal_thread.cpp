#include "platform/signal_thread.hpp"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <memory>

#include <semaphore.h>

#include "platform/process.hpp"
#include "platform/thread.hpp"

namespace tine::detail::platform {
namespace {

struct signal_thread {
  thread_traits traits;
  thread handle;
  const std::uint8_t generation = process_generation;
};

// A semaphore, and no futex: ThreadSanitizer runs a handler only within a call that it knows.
sem_t signals_come;
// Sequentially consistent, both. The semaphore is posted after `must_end` is set.
constinit std::atomic<bool> must_end{false};
constinit std::atomic<signal_thread*> newest_signal_thread{nullptr};

void note_signal(int /*signal*/) noexcept {
  const int interrupted_error = errno;
  sem_post(&signals_come);
  errno = interrupted_error;
}

void serve_signal(int signal, void (*answer)() noexcept) noexcept {
  sigset_t only{};
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  for (;;) {
    while (sem_wait(&signals_come) != 0) {  // The handler has interrupted it.
    }
    while (sem_trywait(&signals_come) == 0) {
    }
    if (must_end) {
      return;
    }
    answer();
  }
}

}  // namespace

bool start_signal_thread(int signal, void (*answer)() noexcept) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the system's own macros
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN &&
      action.sa_handler != note_signal) {
    return false;
  }
  must_end = false;
  sem_init(&signals_come, 0, 0);
  action = {};
  action.sa_handler = note_signal;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);

  auto made = std::make_unique<signal_thread>();
  made->traits.signals = signal_mask::all_asynchronous();
  made->handle = thread("tine-dump", made->traits, [=] { serve_signal(signal, answer); });
  newest_signal_thread = made.release();
  return true;
}

void stop_signal_thread() noexcept {
  signal_thread* newest = newest_signal_thread;
  if (newest != nullptr && newest->generation == process_generation &&
      newest_signal_thread.exchange(nullptr) != nullptr) {
    must_end = true;
    sem_post(&signals_come);
    delete newest;
  }
}

}  // namespace tine::detail::platform
