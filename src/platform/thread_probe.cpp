#include "platform/thread_probe.hpp"

#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <fcntl.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <absl/strings/str_format.h>

#include "platform/cancellation.hpp"
#include "platform/libc_locks.hpp"

namespace tine::detail::platform {
namespace {

/// Zero if /proc does not show this thread.
pid_t this_threads_id_in_proc() noexcept {
  std::array<char, 64> text{};
  const ssize_t length = ::readlink("/proc/thread-self", text.data(), text.size());
  // "<process>/task/<thread>".
  const std::string_view link(text.data(), length > 0 ? static_cast<std::size_t>(length) : 0);
  const std::string_view number = link.substr(link.rfind('/') + 1);
  pid_t thread = 0;
  std::from_chars(number.begin(), number.end(), thread);
  return thread;
}

/// Returns how many bytes it read, which is zero on any failure.
std::size_t read_task_file(const char* name, pid_t id_in_proc, std::uintptr_t offset,
                           std::span<std::byte> bytes) noexcept {
  if (id_in_proc == 0) {
    return 0;
  }
  std::array<char, 64> path{};
  absl::SNPrintF(path.data(), path.size(), "/proc/self/task/%d/%s", id_in_proc, name);
  const no_cancellation_scope uncancelled;
  ssize_t length = 0;
  if (const int file = ::open(path.data(), O_RDONLY | O_CLOEXEC); file >= 0) {
    length = ::pread64(file, bytes.data(), bytes.size(), static_cast<off64_t>(offset));
    ::close(file);
  }
  return length > 0 ? static_cast<std::size_t>(length) : 0;
}

/// Empty if the file cannot be read.
std::string_view read_start_of(const char* name, pid_t id_in_proc, std::span<char> text) noexcept {
  return {text.data(), read_task_file(name, id_in_proc, 0, std::as_writable_bytes(text))};
}

/// Nothing unless the thread is asleep in a futex call.
std::optional<futex_call> read_futex_call(pid_t id_in_proc) noexcept {
  std::array<char, 96> text{};
  // "<number of the system call> 0x<first argument> 0x<second argument> ...".
  const std::string_view line = read_start_of("syscall", id_in_proc, text);
  long number = -1;
  std::string_view rest(std::from_chars(line.begin(), line.end(), number).ptr, line.end());
  if (number != SYS_futex) {
    return std::nullopt;
  }
  constexpr std::string_view prefix = " 0x";
  std::array<std::uintptr_t, 4> arguments{};
  for (std::uintptr_t& argument : arguments) {
    if (!rest.starts_with(prefix)) {
      return std::nullopt;
    }
    rest.remove_prefix(prefix.size());
    rest = {std::from_chars(rest.begin(), rest.end(), argument, 16).ptr, rest.end()};
  }
  return futex_call{.word = arguments[0],
                    .operation = static_cast<std::uint32_t>(arguments[1]),
                    .expected = static_cast<std::uint32_t>(arguments[2]),
                    .has_timeout = arguments[3] != 0};
}

}  // namespace

void thread_probe::attach_to_this_thread() noexcept {
  // A guest attaches for each join. The clock names the thread, so it differs after a fork().
  struct identity {
    clockid_t cpu_clock = 0;
    pid_t id = 0;
    pid_t id_in_proc = 0;
  };
  static constinit thread_local identity mine;
  clockid_t cpu_clock = 0;
  pthread_getcpuclockid(pthread_self(), &cpu_clock);
  if (mine.cpu_clock != cpu_clock) {
    mine = {cpu_clock, static_cast<pid_t>(syscall(SYS_gettid)), this_threads_id_in_proc()};
  }
  cpu_clock_.store(mine.cpu_clock, std::memory_order_relaxed);
  id_.store(mine.id, std::memory_order_relaxed);
  id_in_proc_.store(mine.id_in_proc, std::memory_order_relaxed);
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
  const std::string_view line =
      read_start_of("schedstat", id_in_proc_.load(std::memory_order_relaxed), text);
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
  const std::string_view line =
      read_start_of("stat", id_in_proc_.load(std::memory_order_relaxed), text);
  const std::size_t name_end = line.rfind(')');
  if (name_end == std::string_view::npos || name_end + 2 >= line.size()) {
    return state::unknown;
  }
  const char letter = line[name_end + 2];
  return letter == 'S' || letter == 'D' ? state::asleep : state::runnable;
}

bool thread_probe::awaits_another_thread() const noexcept {
  const std::optional<futex_call> call =
      read_futex_call(id_in_proc_.load(std::memory_order_relaxed));
  return call && !call->has_timeout;
}

bool thread_probe::may_await_condition() const noexcept {
  const pid_t thread = id_in_proc_.load(std::memory_order_relaxed);
  std::array<char, 1> text{};
  return read_futex_call(thread) ? !awaited_mutex()
                                 : read_start_of("syscall", thread, text).empty();
}

std::optional<mutex_address> thread_probe::awaited_mutex() const noexcept {
  const pid_t thread = id_in_proc_.load(std::memory_order_relaxed);
  const std::optional<futex_call> call = read_futex_call(thread);
  if (!call) {
    return std::nullopt;
  }
  // The thread may wake and free the lock at any moment. A read through the kernel cannot fault,
  // and no sanitizer takes it for a race.
  const auto read_memory = [thread](std::uintptr_t address, std::span<std::byte> copy) {
    return read_task_file("mem", thread, address, copy) == copy.size();
  };
  const std::optional<std::uintptr_t> lock = find_awaited_lock(*call, read_memory);
  return lock ? std::optional(mutex_address{*lock}) : std::nullopt;
}

}  // namespace tine::detail::platform
