#pragma once

// What the checker offers to the code under test. Only one of that code's threads runs at a time,
// and the checker may switch to another before each atomic operation.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace tine::model {

using time_point = std::chrono::steady_clock::time_point;
inline constexpr time_point never = time_point::max();

/// tine waits for years where it means for ever.
constexpr time_point never_if_endless(time_point deadline) noexcept {
  return deadline > time_point(std::chrono::years(1)) ? never : deadline;
}

/// Threads are numbered from 0 in the order of their start.
using thread_id = std::size_t;

struct scenario {
  std::string_view name;
  void (*body)();
  /// Every schedule that departs from the default one at most this many times is tried.
  int departures;
  /// Multiplies the number of random schedules.
  std::uint64_t weight;
  /// If not empty, the search must find a failure whose message holds this.
  std::string_view expected_failure;
  /// It starts more threads than model_check has room for, and only model_count runs it.
  bool is_wide = false;
};

/// Call before main(). Returns true.
bool add_scenario(const scenario& added);

/// Ends the execution.
[[noreturn]] void fail(std::string_view message) noexcept;

/// True only as a departure from the default schedule.
bool departs() noexcept;

/// Has the exhaustive search depart from the default schedule only after this call. Random
/// schedules still vary all that comes before it.
void end_setup() noexcept;

/// A number below `count`, for a scenario that varies: any under a seed, and 0 by default.
std::size_t draw(std::size_t count) noexcept;

thread_id start_thread(std::string_view name, void (*body)(void*), void* argument) noexcept;
void join_thread(thread_id joined) noexcept;
thread_id this_thread() noexcept;
std::span<const std::byte> this_threads_stack() noexcept;
bool is_asleep(thread_id asked) noexcept;
std::chrono::nanoseconds cpu_time(thread_id asked) noexcept;

/// Lets the checker switch threads, as an atomic operation does.
void allow_switch() noexcept;
void yield() noexcept;

/// A futex, which orders no memory. False if the deadline passed.
bool sleep_on(const void* word, std::uint32_t expected, time_point deadline) noexcept;
void wake_one(const void* word) noexcept;
void wake_all(const void* word) noexcept;

/// Each reading is later than the last by more than any spin lasts.
time_point now() noexcept;

/// A timeout may strike while some thread can run. But when all are asleep it is a deadlock, unless
/// this allowance has not run out: then the earliest timeout strikes.
void allow_timeouts(int count) noexcept;

/// Sleeps until no other thread can run and no allowed timeout is pending. All that the others did
/// then happens before the return.
void await_stillness() noexcept;

/// Has every later load, on any thread, see the stores so far.
void fence_every_thread() noexcept;

struct logged_access {
  const void* address = nullptr;
  bool is_write = false;
};

/// Lists this thread's accesses to memory, but for its thread-locals, in `room`, until
/// end_access_log() returns their number. The execution fails if they do not fit. One thread at a
/// time may do this.
void start_access_log(std::span<logged_access> room) noexcept;
std::size_t end_access_log() noexcept;

/// As operator new, but the execution fails unless operator delete gets the block back.
void* allocate_on_loan(std::size_t size, std::size_t alignment) noexcept;

}  // namespace tine::model
