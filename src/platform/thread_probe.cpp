#include "platform/thread_probe.hpp"

#include <array>
#include <charconv>
#include <cstdint>
#include <string_view>

#include <fcntl.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <absl/strings/str_format.h>

namespace tine::detail::platform {
namespace {

/// Empty if the file cannot be read.
std::string_view read_start_of(const char* name, pid_t thread,
                               std::array<char, 64>& text) noexcept {
  absl::SNPrintF(text.data(), text.size(), "/proc/self/task/%d/%s", thread, name);
  int cancellation = 0;  // The caller may be a user's thread, and is noexcept.
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
  ssize_t length = 0;
  if (const int file = ::open(text.data(), O_RDONLY | O_CLOEXEC); file >= 0) {
    length = ::read(file, text.data(), text.size());
    ::close(file);
  }
  pthread_setcancelstate(cancellation, nullptr);
  return {text.data(), length > 0 ? static_cast<std::size_t>(length) : 0};
}

}  // namespace

void thread_probe::attach_to_this_thread() noexcept {
  clockid_t cpu_clock = 0;
  pthread_getcpuclockid(pthread_self(), &cpu_clock);
  cpu_clock_.store(cpu_clock, std::memory_order_relaxed);
  id_.store(static_cast<pid_t>(syscall(SYS_gettid)), std::memory_order_relaxed);
}

std::optional<std::chrono::nanoseconds> thread_probe::cpu_time() const noexcept {
  timespec used{};
  if (clock_gettime(cpu_clock_.load(std::memory_order_relaxed), &used) != 0) {
    return std::nullopt;
  }
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

std::optional<thread_probe::awake_time> thread_probe::time_awake(
    const awake_time& last) const noexcept {
  const std::optional<std::chrono::nanoseconds> on_cpu = cpu_time();
  if (!on_cpu || *on_cpu == last.on_cpu) {
    return on_cpu ? std::optional(last) : std::nullopt;
  }
  // "<time on a CPU, as of its last tick> <time waiting for one> <turns on one>".
  std::array<char, 64> text{};
  const std::string_view line = read_start_of("schedstat", id(), text);
  const std::string_view rest = line.substr(line.find(' ') + 1);
  std::int64_t waited = 0;
  if (std::from_chars(rest.begin(), rest.end(), waited).ec != std::errc() || rest == "0 0\n") {
    return std::nullopt;
  }
  return awake_time{*on_cpu, std::chrono::nanoseconds(waited)};
}

thread_probe::state thread_probe::read_state() const noexcept {
  std::array<char, 64> text{};
  // "<id> (<name>) <state> ...". The name may hold anything, but only numbers follow the state.
  const std::string_view line = read_start_of("stat", id(), text);
  const std::size_t name_end = line.rfind(')');
  if (name_end == std::string_view::npos || name_end + 2 >= line.size()) {
    return state::unknown;
  }
  const char letter = line[name_end + 2];
  return letter == 'S' || letter == 'D' ? state::asleep : state::runnable;
}

std::optional<mutex_address> thread_probe::awaited_mutex() const noexcept {
  std::array<char, 64> text{};
  // "<number of the system call> 0x<first argument> 0x<second argument> ...".
  const std::string_view line = read_start_of("syscall", id(), text);
  const std::size_t address_at = line.find('x') + 1;
  long call = 0;
  std::from_chars(line.begin(), line.end(), call);
  std::uintptr_t address = 0;
  const char* rest = std::from_chars(line.begin() + address_at, line.end(), address, 16).ptr;
  // glibc's locks wait with no timeout on a word that says "has waiters": a mutex by FUTEX_WAIT on
  // 2, and a shared one by FUTEX_WAIT_BITSET on 2 or 3. Semaphores and futures wait in other ways.
  const std::string_view arguments(rest, line.end());
  const bool is_mutex = call == SYS_futex && (arguments.starts_with(" 0x80 0x2 0x0 ") ||
                                              arguments.starts_with(" 0x189 0x2 0x0 ") ||
                                              arguments.starts_with(" 0x189 0x3 0x0 "));
  return is_mutex ? std::optional(mutex_address{address}) : std::nullopt;
}

}  // namespace tine::detail::platform
