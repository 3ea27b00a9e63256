// Every atomic here is relaxed: it carries only itself, and must hide no race from ThreadSanitizer.

#include "stress/verdict.hpp"

#include <array>
#include <atomic>
#include <charconv>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include <unistd.h>

// The sanitizers ask these for their settings. A report must abort, so that the seed is printed.
extern "C" const char* address_sanitizer_settings() __asm__("__asan_default_options");
extern "C" const char* behaviour_sanitizer_settings() __asm__("__ubsan_default_options");
extern "C" const char* thread_sanitizer_settings() __asm__("__tsan_default_options");

[[gnu::no_sanitize_address]] const char* address_sanitizer_settings() { return "abort_on_error=1"; }
const char* behaviour_sanitizer_settings() { return "abort_on_error=1"; }
[[gnu::no_sanitize_thread]] const char* thread_sanitizer_settings() {
  return "abort_on_error=1:halt_on_error=1";
}

namespace tine::test {
namespace {

constexpr std::chrono::milliseconds tick{100};
constexpr int most_ticks_without_progress = 600;

std::atomic<std::uint64_t> blamed_seed{0};
std::atomic<const char*> awaited{""};
std::atomic<bool> has_progressed{false};

void say(std::string_view text) {
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, text.data(), text.size());
}

void print_seed(int signal) {
  std::array<char, 20> digits{};
  const char* end =
      std::to_chars(digits.begin(), digits.end(), blamed_seed.load(std::memory_order_relaxed)).ptr;
  say("\nstress: FAILED. To run that program again: ./dev stress --seed ");
  say({digits.data(), end});
  say("\n");
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void fail(const char* what, const char* detail) {
  std::fprintf(stderr, "stress: %s%s\n", what, detail);
  std::abort();
}

void blame_seed(std::uint64_t seed) {
  blamed_seed.store(seed, std::memory_order_relaxed);
  for (const int fatal : {SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE}) {
    struct sigaction current {};
    sigaction(fatal, nullptr, &current);
    if (current.sa_handler == SIG_DFL) {  // If not, a sanitizer reports it and then aborts.
      std::signal(fatal, print_seed);
    }
  }
}

void now_waiting_for(const char* what) {
  awaited.store(what, std::memory_order_relaxed);
  note_progress();
}

void note_progress() { has_progressed.store(true, std::memory_order_relaxed); }

std::jthread watch_progress() {
  return std::jthread([](const std::stop_token& stop) {
    for (int quiet_ticks = 0; !stop.stop_requested(); std::this_thread::sleep_for(tick)) {
      quiet_ticks = has_progressed.exchange(false, std::memory_order_relaxed) ? 0 : quiet_ticks + 1;
      if (quiet_ticks > most_ticks_without_progress) {
        fail("hung while waiting for ", awaited.load(std::memory_order_relaxed));
      }
    }
  });
}

}  // namespace tine::test
