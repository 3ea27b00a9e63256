#include "simulation/sleep_watchdog.hpp"

#include <chrono>
#include <cstdlib>
#include <new>
#include <optional>
#include <utility>

#include <tine/dump.hpp>

#include "diagnostics/log.hpp"
#include "scheduler/scheduler.hpp"
#include "scheduler/scheduler_index.hpp"

namespace tine::detail {
namespace {

// Looks are counted, and not time, so that a stop in a debugger is no sleep. Guesses.
constexpr std::chrono::milliseconds between_looks{250};
constexpr int looks_before_warning = 4;
constexpr int looks_before_abort = 12;

bool is_simulated_work_left() {
  bool is_left = false;
  for_each_scheduler([&](executor_id /*id*/, const scheduler& each) {
    if (each.is_twin()) {
      const executor_stats counts = each.counts();
      is_left = is_left || counts.queued + counts.running + counts.delayed != 0 ||
                each.queues.has_queued_work();
    }
  });
  return is_left;
}

}  // namespace

void abort_simulation(std::uint64_t seed, const std::string& cause) noexcept {
  log(severity::error, "the simulation with seed %d cannot go on: %s\n%s", seed, cause,
      dump_tasks());
  flush_log_for_exit();
  std::abort();
}

sleep_watchdog::sleep_watchdog(std::uint64_t seed) : seed_(seed) {
  watched_.attach_to_this_thread();
  traits_.signals = platform::signal_mask::all_asynchronous();
  thread_ = platform::thread("tine-simulation", traits_, [this] { watch(); });
}

void sleep_watchdog::watch() noexcept try {
  std::optional<std::chrono::nanoseconds> cpu_time;
  int looks = 0;
  while (!alarm_.park(clock::now() + between_looks)) {
    const std::optional<std::chrono::nanoseconds> before =
        std::exchange(cpu_time, watched_.cpu_time());
    const bool has_run = cpu_time != before;
    looks =
        !has_run && watched_.read_state() == platform::thread_probe::state::asleep ? looks + 1 : 0;
    judge(looks);
  }
} catch (const std::bad_alloc&) {
  return;  // The simulation goes on unwatched.
}

void sleep_watchdog::judge(int looks) const {
  if ((looks != looks_before_warning && looks != looks_before_abort) || !is_simulated_work_left()) {
    return;
  }
  const std::string time = with_unit(looks * between_looks);
  if (looks == looks_before_warning) {
    log(severity::warning,
        "the simulation with seed %d has been asleep in a system call for %s, and none of its "
        "tasks "
        "can run meanwhile; sockets, locks and real sleeps are not simulated",
        seed_, time);
  } else if (watched_.awaits_another_thread()) {
    abort_simulation(
        seed_, formatted("its thread has been blocked for %s on %s, and none of its tasks can run "
                         "meanwhile; wait with a tine::future, async_mutex, semaphore or channel",
                         time,
                         watched_.awaited_mutex() ? "a mutex, which a waiting task probably holds"
                                                  : "a latch, condition variable or thread"));
  }
}

}  // namespace tine::detail
