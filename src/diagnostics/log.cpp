// The log's reader can be stuck, and so can a user's logger. So messages wait in a bounded list for
// a thread that does nothing else. It is started for a message, and ends when none is left.

#include "diagnostics/log.hpp"

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <memory>
#include <utility>
#include <vector>

#include "diagnostics/immortal.hpp"
#include "diagnostics/private_spdlog.hpp"
#include "platform/futex.hpp"
#include "platform/process.hpp"
#include "platform/standard_error.hpp"
#include "platform/thread.hpp"

namespace tine::detail {
namespace {

// Guesses.
constexpr std::size_t most_waiting_bytes = std::size_t{1} << 20;
constexpr std::chrono::milliseconds flush_patience{500};
constexpr std::chrono::seconds exit_flush_patience{2};

struct log_entry {
  [[nodiscard]] std::size_t bytes() const noexcept { return sizeof(log_entry) + message.size(); }

  severity level;
  std::chrono::system_clock::time_point time;
  std::string message;
};

struct log_target {
  std::shared_ptr<void> logger;  // Null for standard error.
  log_writer write = nullptr;
};

/// What the child of a fork() starts afresh.
struct log_backlog {
  std::vector<log_entry> waiting;
  std::size_t bytes = 0;  // Of the entries that have not been written.
  std::uint64_t dropped = 0;
  bool has_writer = false;
  bool is_stuck = false;
  bool is_given_up_at_exit = false;
  platform::thread newest_writer;
  platform::thread earlier_writer;  // It has ended, and the newest joins it.
  // These wrap, and change under the mutex. Sequentially consistent: flush_log() reads them
  // without.
  std::atomic<std::uint32_t> accepted{0};
  std::atomic<std::uint32_t> written{0};
};

constinit std::mutex log_mutex;  // Guards the next two.
constinit immortal<log_target> target;
constinit immortal<log_backlog> backlog;

enum class if_stderr_is_full { wait, drop };

/// Unlocks meanwhile. False if the entry was dropped.
bool write_entry(std::unique_lock<std::mutex>& lock, const log_entry& entry,
                 if_stderr_is_full rule) noexcept {
  log_target chosen = *target;
  lock.unlock();
  bool is_written = true;
  try {
    if (chosen.logger != nullptr) {
      chosen.write(chosen.logger.get(), entry.level, entry.message);
    } else if (rule == if_stderr_is_full::wait || platform::standard_error_has_room()) {
      platform::write_to_standard_error(as_log_line(entry.level, entry.time, entry.message));
    } else {
      is_written = false;
    }
  } catch (...) {  // There is nowhere left to report it.
  }
  chosen = {};
  lock.lock();
  return is_written;
}

void report_dropped(std::unique_lock<std::mutex>& lock, if_stderr_is_full rule) noexcept try {
  const std::uint64_t count = backlog->dropped;
  if (count > 0 && write_entry(lock,
                               {severity::warning, std::chrono::system_clock::now(),
                                formatted("%d messages were dropped, since the log was not being "
                                          "read fast enough",
                                          count)},
                               rule)) {
    backlog->dropped -= count;
  }
} catch (const std::bad_alloc&) {
  return;  // They stay counted.
}

/// For the thread that has set has_writer.
void write_backlog(std::unique_lock<std::mutex>& lock, if_stderr_is_full rule) noexcept {
  while (!backlog->waiting.empty()) {
    const std::vector<log_entry> batch = std::exchange(backlog->waiting, {});
    for (const log_entry& entry : batch) {
      const bool is_written = write_entry(lock, entry, rule);
      backlog->dropped += is_written ? 0 : 1;
      backlog->bytes -= entry.bytes();
      if (&entry == &batch.back()) {
        report_dropped(lock, rule);
      }
      ++backlog->written;
      platform::futex_wake_all(&backlog->written);
    }
  }
  backlog->has_writer = backlog->is_stuck = backlog->is_given_up_at_exit = false;
}

void run_writer() noexcept {
  platform::thread earlier;  // Joined after the mutex is released.
  std::unique_lock lock(log_mutex);
  earlier = std::move(backlog->earlier_writer);
  write_backlog(lock, if_stderr_is_full::wait);
  if (platform::has_main_thread_ended) {
    backlog->newest_writer = {};  // This thread, which that detaches.
  }
}

/// With the mutex held.
bool try_start_writer() noexcept try {
  auto traits = std::make_shared<platform::thread_traits>();
  traits->signals = platform::signal_mask::all_asynchronous();
  platform::thread started("tine-log", *traits, [traits] { run_writer(); });
  backlog->earlier_writer = std::exchange(backlog->newest_writer, std::move(started));
  return true;
} catch (const std::exception&) {
  return false;
}

/// False if the patience runs out first.
bool await_writer(std::unique_lock<std::mutex>& lock, std::chrono::nanoseconds patience) noexcept {
  const clock::time_point deadline = clock::now() + patience;
  const std::uint32_t goal = backlog->accepted;
  for (bool in_time = true;;) {
    const std::uint32_t seen = backlog->written;
    const bool is_reached = static_cast<std::int32_t>(seen - goal) >= 0;
    if (is_reached || !in_time) {
      return is_reached;
    }
    lock.unlock();
    in_time = platform::futex_wait(backlog->written, seen, deadline) && clock::now() < deadline;
    lock.lock();
  }
}

}  // namespace

void set_log_target(std::shared_ptr<void> logger, log_writer write) {
  flush_log();
  log_target swapped{std::move(logger), write != nullptr ? write : write_through_private_spdlog};
  const std::lock_guard lock(log_mutex);
  std::swap(*target, swapped);
}

void write_log(severity level, std::string message) {
  log_entry entry{level, std::chrono::system_clock::now(), std::move(message)};
  std::unique_lock lock(log_mutex);
  if (backlog->bytes >= most_waiting_bytes) {
    ++backlog->dropped;
    return;
  }
  backlog->bytes += backlog->waiting.emplace_back(std::move(entry)).bytes();
  ++backlog->accepted;
  if (!std::exchange(backlog->has_writer, true) && !try_start_writer()) {
    write_backlog(lock, if_stderr_is_full::drop);  // A shortage of threads is worth hearing of.
  }
  lock.unlock();
  flush_log();
}

void flush_log() noexcept {
  if (backlog->written != backlog->accepted && !platform::is_tines_thread()) {
    std::unique_lock lock(log_mutex);
    backlog->is_stuck = backlog->is_stuck || !await_writer(lock, flush_patience);
  }
}

void flush_log_for_exit() noexcept {
  platform::thread ended;  // Joined after the mutex is released.
  std::unique_lock lock(log_mutex);
  backlog->is_given_up_at_exit =
      backlog->is_given_up_at_exit || !await_writer(lock, exit_flush_patience);
  if (!backlog->has_writer) {
    ended = std::move(backlog->newest_writer);
  }
}

void forget_log_of_parent() noexcept { std::construct_at(&*backlog); }

std::mutex& diagnostics_mutex() noexcept { return log_mutex; }

}  // namespace tine::detail
