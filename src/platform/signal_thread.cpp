#include "platform/signal_thread.hpp"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <memory>

#include "platform/futex.hpp"
#include "platform/process.hpp"
#include "platform/thread.hpp"

namespace tine::detail::platform {
namespace {

constexpr std::uint32_t signal_has_come = 1;
constexpr std::uint32_t signal_thread_must_end = 2;

struct signal_thread {
  thread_traits traits;
  thread handle;
  const std::uint8_t generation = process_generation;
};

// Sequentially consistent, both. The first is a futex word.
constinit std::atomic<std::uint32_t> signal_news{0};
constinit std::atomic<signal_thread*> newest_signal_thread{nullptr};

void announce(std::uint32_t news) noexcept {
  signal_news.fetch_or(news);
  futex_wake_all(&signal_news);
}

void note_signal(int /*signal*/) noexcept {
  const int interrupted_error = errno;
  announce(signal_has_come);
  errno = interrupted_error;
}

void serve_signal(int signal, void (*answer)() noexcept) noexcept {
  sigset_t only{};
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  for (std::uint32_t news = 0; (news & signal_thread_must_end) == 0;
       news = signal_news.exchange(0)) {
    news == signal_has_come ? answer() : static_cast<void>(futex_wait(signal_news, 0));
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
    announce(signal_thread_must_end);
    delete newest;
  }
}

}  // namespace tine::detail::platform
