#include "workers/worker_loop.hpp"

#include <exception>
#include <functional>
#include <utility>

#include <absl/cleanup/cleanup.h>

#include <tine/detail/call.hpp>

#include "forkjoin/forks.hpp"
#include "platform/fp_mode.hpp"
#include "scheduler/run_claimed.hpp"
#include "scheduler/scheduler.hpp"
#include "trace/dump_signal.hpp"
#include "trace/environment_recording.hpp"
#include "workers/poll_turns.hpp"
#include "workers/work_finder.hpp"

namespace tine::detail {

constinit thread_local worker* this_worker = nullptr;
constinit thread_local const scheduler* this_threads_scheduler = nullptr;
__thread fork_context* this_fork_context = nullptr;
__thread compat_lane* this_compat_lane = nullptr;

namespace {

void call_hook(const std::function<void()>& hook) noexcept {
  try {
    if (hook) {
      hook();
    }
  } catch (...) {
    report_lost_exception(std::current_exception());
  }
}

class worker_loop final : public thread_duty {
 public:
  explicit worker_loop(worker& self) noexcept
      : self_(self),
        scheduler_(self.scheduler),
        threads_(scheduler_.threads),
        finder_(self),
        turns_(self) {}

  void expect_delay() noexcept override { stop_searching(); }

  /// Returns when the thread has retired, or finds itself in the child of a fork().
  void serve() override {
    has_served_ = true;
    for (;; searching_ = !self_.assignment) {
      if (self_.assignment) {
        run_assignment(threads_.calls.take_assignment(self_));
      } else {
        while (run_next() || wait_in_poller()) {
        }
        if (self_.doing == activity::extra) {  // The monitor has left it to a long call.
          run_waiting_calls();
        }
      }
      if (!is_started_) {
        as_turn([] {});  // A thread that found nothing still calls its hook.
      }
      if (pool_extension* layer = scheduler_.extension()) {
        layer->before_parking();
      }
      self_.meter.park();
      if (scheduler_.is_left_in_parent() || !threads_.idle.park(self_, searching_)) {
        break;
      }
    }
    has_retired_ = true;
    stop_being_a_worker();
  }

  /// Called however the thread ends.
  void end() noexcept {
    if (scheduler_.is_left_in_parent()) {
      return;
    }
    self_.meter.thread_ended();
    if (!has_served_) {
      threads_.launcher.decline(self_, searching_);
    } else if (!has_retired_) {
      threads_.launcher.resign(self_);  // A task called pthread_exit.
    }
    stop_being_a_worker();
    if (has_served_) {
      use_pools_fp_mode();
      call_hook(scheduler_.config().on_thread_exit);
    }
  }

 private:
  static void stop_being_a_worker() noexcept {
    this_worker = nullptr;
    this_fork_context = nullptr;
    this_compat_lane = nullptr;
  }

  /// Each turn sets the mode that it needs, so none has to undo what its task did.
  TINE_ALWAYS_INLINE void use_fp_mode(fp_mode mode) noexcept {
    platform::exchange_fp_mode(mode);
    if (TINE_UNLIKELY(self_.root_frame.mode != mode)) {
      self_.root_frame.mode = mode;  // Seldom written, since thieves read its cache line.
    }
  }

  void use_pools_fp_mode() noexcept { use_fp_mode(threads_.first_users_fp_mode()); }

  TINE_ALWAYS_INLINE void run_task(task& claimed) {
    begin_turn();
    self_.meter.begin_task();
    use_fp_mode(claimed.mode());
    scheduler_.run_claimed(claimed, &self_);
    self_.meter.end_task();
    end_turn();
  }

  void stop_searching() noexcept {
    if (std::exchange(searching_, false)) {
      threads_.waker.stop_searching();
    }
  }

  /// A tree of completers leaves all its forks to this loop, so it stays with them for as long as
  /// run_next() would. Like run_next(), returns whether to go on.
  bool run_compat_forks(compat_fork& first) {
    use_pools_fp_mode();
    bool goes_on = true;
    for (compat_fork* next = &first; next != nullptr;) {
      as_task([&] { scheduler_.run_compat_fork(*next); });
      goes_on = may_go_on();
      next = goes_on && !scheduler_.queues.polling.is_unattended ? finder_.take_newest_compat_fork()
                                                                 : nullptr;
    }
    if (self_.compat_forks.empty()) {
      self_.compat_victim.store(nullptr, std::memory_order_relaxed);  // It publishes nothing.
    }
    return goes_on;
  }

  void run_assignment(call_assignment assigned) {
    const task_ref reference(assigned.awaited);
    const bool is_claimed = reference != nullptr && reference->state.try_claim();
    if (is_claimed) {
      run_out_of_turn(*reference);
    }
    if (assigned.lender != nullptr && !scheduler_.is_left_in_parent()) {
      threads_.calls.return_place(self_, *assigned.lender, is_claimed ? assigned.awaited : nullptr);
    }
    if (assigned.drains) {
      run_waiting_calls();
    }
  }

  void run_waiting_calls() {
    while (const task_ref oldest{
        scheduler_.is_left_in_parent() ? nullptr : scheduler_.queues.calls.claim_oldest()}) {
      run_out_of_turn(*oldest);
      if (threads_.count.lacks_a_worker()) {
        return;  // This thread is chosen as it parks.
      }
    }
  }

  TINE_COLD void run_out_of_turn(task& claimed) {
    scheduler_.note_stale_entry(claimed);
    run_task(claimed);
  }

  bool wait_in_poller() {
    poller* source = !scheduler_.is_left_in_parent() && scheduler_.queues.polling.is_unattended &&
                             self_.doing != activity::extra
                         ? threads_.polling.begin_waiting(self_, searching_)
                         : nullptr;
    if (source == nullptr) {
      return false;
    }
    searching_ = false;
    self_.meter.park();
    use_pools_fp_mode();
    as_turn([&] { turns_.wait(*source); });
    return may_go_on();
  }

  bool run_next() {
    // A searcher does not poll: to run a handler it would have to wake another in its place.
    if (TINE_UNLIKELY(scheduler_.queues.polling.is_unattended) && !searching_ && turns_.is_due()) {
      self_.meter.work();
      use_pools_fp_mode();
      as_turn([&] { turns_.poll(); });
      if (!may_go_on()) {
        return false;
      }
    }
    found_work found = searching_ ? found_work{} : finder_.take_nearby();
    if (!found) {
      searching_ = searching_ || threads_.waker.try_start_searching();
      found = searching_ ? finder_.search() : found;
    }
    if (!found) {
      return false;
    }
    switch (found.from) {
      case found_work::origin::tasks:
        if (const task_ref next(static_cast<task*>(found.work));
            next->kind == task_kind::posted || next->state.try_claim()) {
          run_task(*next);
        }
        break;
      case found_work::origin::forks:
        as_task([&] { run_in_new_frame(self_, static_cast<job&>(*found.work)); });
        break;
      case found_work::origin::compat_forks:
        return run_compat_forks(static_cast<compat_fork&>(*found.work));
    }
    return may_go_on();
  }

  template <class Body>
  void as_task(Body body) {
    as_turn([&] {
      self_.meter.begin_task();
      body();
      self_.meter.end_task();
    });
  }

  template <class Body>
  void as_turn(Body body) {
    begin_turn();
    body();
    end_turn();
  }

  TINE_ALWAYS_INLINE void end_turn() noexcept {
    self_.stop_hiding();
    self_.meter.end_turn();
  }

  TINE_ALWAYS_INLINE void begin_turn() noexcept {
    stop_searching();
    self_.meter.begin_turn();
    // Not while searching: producers count on a searcher, and a slow hook would hold them up.
    if (TINE_UNLIKELY(!std::exchange(is_started_, true))) {
      use_pools_fp_mode();
      call_hook(scheduler_.config().on_thread_start);
    }
  }

  /// The task boundary, where a surplus thread stops.
  bool may_go_on() noexcept {
    if (TINE_UNLIKELY(scheduler_.is_left_in_parent())) {
      return false;
    }
    threads_.check_in(self_);
    return !threads_.count.is_overfull() && self_.doing != activity::extra;
  }

  worker& self_;
  scheduler& scheduler_;
  thread_set& threads_;
  work_finder finder_;
  poll_turns turns_;
  bool searching_ = !self_.assignment;
  bool is_started_ = false;
  bool has_served_ = false;
  bool has_retired_ = false;
};

}  // namespace

void run_worker(worker& self) {
  scheduler& scheduler = self.scheduler;
  start_environment_recording();
  watch_dump_signal();  // The child of a fork() needs a thread of its own for it.
  self.probe.attach_to_this_thread();
  self.meter.thread_started();
  self.root_frame.stack_top = __builtin_frame_address(0);
  this_worker = &self;
  this_threads_scheduler = &scheduler;
  this_fork_context = scheduler.config().stealing ? &self : nullptr;
  this_compat_lane = scheduler.config().stealing ? &self : nullptr;

  worker_loop loop(self);
  const absl::Cleanup end = [&] { loop.end(); };
  pool_extension* layer = scheduler.extension();
  layer != nullptr ? layer->run_thread(loop) : loop.serve();
}

}  // namespace tine::detail
