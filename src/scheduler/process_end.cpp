#include "scheduler/process_end.hpp"

#include <atomic>
#include <chrono>
#include <memory>
#include <utility>

#include "diagnostics/log.hpp"
#include "io/timers.hpp"
#include "platform/process.hpp"
#include "platform/signal_thread.hpp"
#include "scheduler/scheduler.hpp"
#include "scheduler/scheduler_index.hpp"

namespace tine::detail {
namespace {

/// Time that several waits share, so that something stuck delays the exit only once.
class time_allowance {
 public:
  constexpr explicit time_allowance(std::chrono::nanoseconds whole) noexcept : left_(whole) {}

  void spend(absl::FunctionRef<void(clock::time_point deadline)> wait) noexcept {
    const clock::time_point deadline = clock::now() + left_;
    wait(deadline);
    left_ = clamp_timeout(deadline - clock::now());
  }

 private:
  std::chrono::nanoseconds left_;
};

// Guesses. Only the exiting thread touches these. A worker that has just ended a task needs the
// first to get to its parking place; one that is in a long fork looks the same, and uses it up.
constinit time_allowance for_parking{std::chrono::milliseconds(500)};
constinit time_allowance for_thread_locals{std::chrono::seconds(2)};

// Set during exit while no handler is registered to retire idle threads. Sequentially consistent:
// it carries no data.
constinit std::atomic<bool> is_retirement_unarranged{false};
constinit thread_local bool is_exiting_thread = false;
constinit std::atomic<bool> has_exit_begun{false};  // Sequentially consistent, likewise.

// How many handlers other threads may still register, so that one which goes on using tine cannot
// keep the exit from ending. A guess.
constinit std::atomic<int> handlers_left_for_others{100};

/// Holds no lock during `visit`, since a thread_local's destructor may make or destroy an executor.
void visit_schedulers(absl::FunctionRef<void(scheduler&)> visit) noexcept {
  for (std::shared_ptr<scheduler> each = next_scheduler(executor_id::none); each != nullptr;
       each = next_scheduler(each->id)) {
    visit(*each);
  }
}

}  // namespace

void watch_process_end() noexcept {
  platform::watch_main_thread(retire_idle_threads, stop_keeping_idle_threads);
}

bool is_process_ending() noexcept { return has_exit_begun || platform::has_main_thread_ended; }

void retire_idle_threads() noexcept {
  has_exit_begun = true;
  this_simulator = nullptr;  // What is left of a simulation never runs.
  visit_schedulers([](scheduler& each) {
    for_parking.spend([&](clock::time_point deadline) { each.await_idle_threads(deadline); });
    each.threads.lifecycle.dismiss_idle_threads();
  });
  visit_schedulers([](scheduler& each) {
    // A thread that has left its executor may be the last of the process, and so be running this.
    if (this_threads_scheduler != &each || this_worker != nullptr) {
      for_thread_locals.spend([&](clock::time_point deadline) {
        each.threads.launcher.await_dismissed_threads(deadline);
      });
    }
  });
  flush_log_for_exit();
  // Otherwise threads retire by themselves, and there may be no handler left to come after this.
  is_exiting_thread = true;
  is_retirement_unarranged = platform::idle_threads_may_stay.load();
}

void note_use_during_exit() noexcept {
  if (TINE_UNLIKELY(is_retirement_unarranged) &&
      (is_exiting_thread || (handlers_left_for_others > 0 && --handlers_left_for_others >= 0)) &&
      is_retirement_unarranged.exchange(false)) {
    platform::on_exit(retire_idle_threads);
  }
}

void stop_keeping_idle_threads() noexcept {
  platform::idle_threads_may_stay = false;
  visit_schedulers([](scheduler& each) { each.threads.lifecycle.dismiss_idle_threads(); });
  wake_timer_thread();
  platform::stop_signal_thread();
}

}  // namespace tine::detail
