"""The bugs that plant.py plants. Each replaces the first `old` that follows `after` in a file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Bug:
    name: str
    path: str
    after: str
    # In C++ these are both expressions, or both statements.
    old: str
    new: str
    # The scenarios that are to catch it, by the start of their names. Empty for a Spin model.
    scenarios: str = ""


DEQUE = "include/tine/detail/work_deque.hpp"
THREADS = "src/threads/thread_set.cpp"
BLOCKING = "src/threads/thread_set_blocking.cpp"
CALLS = "src/threads/thread_set_calls.cpp"
SHUTDOWN = "src/threads/thread_set_shutdown.cpp"
SUBMISSIONS = "src/queues/submission_queue.hpp"
TIMERS = "src/io/timers.cpp"
TIMER_THREAD = "src/io/timer_thread.cpp"
SEQ_CST = "std::memory_order_seq_cst"
RELEASE = "std::memory_order_release"
RELAXED = "std::memory_order_relaxed"

IN_CODE = [
    Bug("pop_drops_its_fence", DEQUE, "position retreat(", SEQ_CST, RELEASE, "deque"),
    Bug("remove_drops_its_fence", DEQUE, "bool remove_at(", SEQ_CST, RELEASE, "deque"),
    Bug("push_publishes_nothing", DEQUE, "void publish(", SEQ_CST, RELAXED, "deque"),
    Bug("pop_takes_the_last_entry_uncontested", DEQUE, "T* pop() noexcept",
        "top < last", "top <= last", "deque"),
    Bug("ring_is_freed_under_a_thief", DEQUE, "void replace_ring(",
        f"thieves_.load({SEQ_CST}) == 0", "true", "deque"),
    Bug("inbox_publishes_nothing", "src/queues/inbox.hpp", "void fill(",
        SEQ_CST, RELAXED, "inbox"),
    Bug("submissions_look_empty_in_transit", SUBMISSIONS, "std::size_t reverse_incoming(",
        "ready_count_.store(1);", ";", "submissions"),
    Bug("unpark_publishes_nothing", "src/sync/parker.hpp", "void unpark(",
        RELEASE, RELAXED, "sync"),
    Bug("completion_wakes_one_waiter", "src/sync/completion_wait.cpp", "std::uint32_t raise_flag(",
        "platform::futex_wake_all(&word.raw());", "platform::futex_wake_one(&word.raw());", "sync"),
    Bug("fork_drops_its_fence", DEQUE, "void publish(", SEQ_CST, RELEASE, "forking"),
    Bug("headcount_is_read_relaxed", "src/threads/headcount.hpp", "reading read()",
        "word_.load()", f"word_.load({RELAXED})", "waking"),
    Bug("wake_signal_is_read_relaxed", "include/tine/detail/fork_context.hpp",
        "void signal_work(", SEQ_CST, RELAXED, "monitor"),
    Bug("park_skips_the_recheck", THREADS, "bool thread_set::park(", "respond(held);", ";", "waking"),
    Bug("searcher_keeps_the_duty", THREADS, "void thread_set::stop_searching(",
        "respond(held);", ";", "waking"),
    Bug("moved_batch_is_not_signalled", "src/workers/work_finder.cpp",
        "work_finder::keep_all_but_first(", "self_.signal_work();", ";", "waking"),
    Bug("last_thread_leaves_the_gate_open", THREADS, "bool thread_set::try_uncount_idle_thread(",
        "queues_.submissions.shut_gate();", ";", "waking"),
    Bug("refused_thread_is_forgotten", THREADS, "void thread_set::respond(",
        "set_saturated(held, true);", "return;", "waking"),
    Bug("growth_wakes_nobody", "src/threads/thread_set_resizing.cpp", "int thread_set::set_parallelism(",
        "respond(held);", ";", "resizing"),
    Bug("block_skips_the_recheck", BLOCKING, "void thread_set::give_up_place(",
        "respond(held);", ";", "blocking"),
    Bug("spare_is_not_returned", BLOCKING, "void thread_set::end_block(",
        "take_place(self);", ";", "blocking"),
    Bug("surplus_worker_goes_on", "src/workers/worker_loop.cpp", "bool may_go_on() noexcept",
        "threads_.is_overfull()", "false", "blocking"),
    Bug("unlisting_skips_the_second_look", BLOCKING, "wake_signal.exchange(&must_check_in)",
        "has_stopped(candidate)", "true", "blocking"),
    Bug("resumed_worker_stays_unlisted", BLOCKING, "void thread_set::enlist(",
        "config_.stealing", "config_.stealing && listed.wake_signal != &must_check_in", "blocking"),
    Bug("waiters_are_never_nudged", BLOCKING, "void thread_set::break_deadlock(",
        "nudge(unstarted->state);", ";", "blocking"),
    Bug("rescue_starts_no_spare", BLOCKING, "bool thread_set::rescue(", "respond(held);", ";", "monitor"),
    Bug("rescued_worker_stays_uncounted", BLOCKING, "void thread_set::restore(",
        "take_place(self);", ";", "monitor"),
    Bug("monitor_skips_the_recheck", "src/threads/thread_set_watching.cpp", "bool thread_set::rest_monitor(",
        "respond(held);", ";", "monitor"),
    Bug("lender_keeps_two_places", CALLS, "void thread_set::reclaim_place(",
        "give_up_place(self);", ";", "calls"),
    Bug("borrower_keeps_the_place", CALLS, "void thread_set::return_place(",
        "give_up_place(self);", ";", "calls"),
    Bug("guest_leaves_work_behind", BLOCKING, "void thread_set::dismiss_guest(",
        "respond(held);", ";", "guests"),
    Bug("guests_start_no_monitor", "src/threads/thread_set_watching.cpp", "void thread_set::rouse_monitor(",
        "start_monitor(held);", ";", "guests"),
    Bug("joiner_helps_a_stranger", "src/forkjoin/forks.cpp", "job* steal_descendant(",
        "descends_from(innermost, scope)", "innermost != nullptr", "forking"),
    Bug("frame_ends_under_a_helper", "src/forkjoin/forks.cpp", "frame_scope::~frame_scope(",
        "self.frames_mutex", "*new adaptive_mutex", "forking"),
    Bug("dug_up_forks_are_not_signalled", "src/forkjoin/forks.cpp", "bool dig_up(",
        "self.signal_work();", ";", "forking"),
    Bug("join_takes_back_a_groups_child", "include/tine/detail/fork_context.hpp", "bool reclaim(",
        "!has_forked_child", "true", "forking"),
    Bug("group_child_publishes_nothing", "src/forkjoin/task_group.cpp",
        "void task_group::finish_child(", RELEASE, RELAXED, "forking"),
    Bug("group_home_drops_its_fence", "include/tine/task_group.hpp", "void count_run_at_home(",
        SEQ_CST, RELEASE, "forking"),
    Bug("poller_is_left_unattended", "src/threads/thread_set_polling.cpp",
        "void thread_set::release_poller(", "respond(held);", ";", "polling"),
    Bug("poller_waiter_skips_the_recheck", "src/threads/thread_set_polling.cpp",
        "poller* thread_set::begin_waiting(", "respond(held);", ";", "polling"),
    Bug("guests_fork_keeps_workers_from_the_poller", "src/threads/thread_set_polling.cpp",
        "poller* thread_set::begin_waiting(", "is_crowded_by_guests()", "false", "polling"),
    Bug("swallowed_interrupt_is_not_repeated", "src/workers/poll_turns.cpp",
        "void poll_turns::poll(", "source->interrupt();", ";", "polling"),
    Bug("compat_forks_are_no_work", "src/threads/worker.hpp", "bool has_tasks(",
        "!compat_forks.empty()", "false", "layers"),
    Bug("block_ignores_the_listener", BLOCKING, "void thread_set::give_up_place(",
        "now.has_listener()", "false", "layers"),
    Bug("listener_is_not_told", THREADS, "void thread_set::respond(",
        "host_.on_change();", ";", "layers"),
    Bug("cancelling_hides_the_end", SHUTDOWN, "void thread_set::end_keep_alive(",
        "check_quiescence(held);", ";", "shutdown"),
    Bug("drain_misses_the_last_task", "src/threads/thread_set.hpp", "void signal_task_ended(",
        "count_waiters_.load()", f"count_waiters_.load({RELAXED})", "shutdown"),
    Bug("drain_ignores_settling_tasks", "src/registry/process_life.cpp",
        "std::uint64_t drain_registry(", "settling == 0", "true", "shutdown"),
    Bug("shutdown_leaves_the_gate_open", SHUTDOWN, "void thread_set::advance_to(",
        "queues_.submissions.shut_gate();", ";", "shutdown"),
    Bug("quiescence_ignores_submissions", SHUTDOWN, "bool thread_set::is_quiescent(",
        "queues_.has_queued_tasks()", "false", "shutdown"),
    Bug("destructor_outruns_a_submitter", "src/scheduler/scheduler.cpp", "scheduler::~scheduler(",
        "way_in.visitors.load(std::memory_order_acquire) != 0", "false", "shutdown"),
    Bug("timer_thread_skips_the_recheck", TIMER_THREAD, "void timer_thread::sleep(",
        "earliest_visit().time >= until", "true", "timers"),
    Bug("timer_thread_drops_its_fence", TIMER_THREAD, "void timer_thread::sleep(",
        "sleeps_until_.store(until)", f"sleeps_until_.store(until, {RELEASE})", "timers"),
    Bug("new_timer_drops_its_fence", "src/io/timer_shard.cpp", "bool timer_shard::insert(",
        "next_visit_.store(id.due)", f"next_visit_.store(id.due, {RELEASE})", "timers"),
    Bug("timer_thread_reads_the_clock_last", TIMER_THREAD, "void timer_thread::serve(",
        "next.time <= now", "next.time <= clock::now()", "timers"),
    Bug("cancelled_timer_lends_its_turn", TIMER_THREAD, "void timer_thread::fire_first(",
        "due.time", "clock::now()", "timers"),
    Bug("timer_thread_retires_under_a_timer", TIMER_THREAD, "bool timer_thread::try_retire(",
        "!shards_[index].empty(held[index])", "false", "timers"),
    Bug("last_cancellation_keeps_the_thread", TIMERS, "bool remove_from_shard(",
        "service.thread.wake();", ";", "timers"),
    Bug("closing_walks_every_timer", "src/io/timer_shard.cpp", "timer_shard::take_oldest_of(",
        "group.timers.next",
        "[&]() -> const timer_link* { for (auto& each : timers_) { "
        "if (each.second.group == &group) return &each.second; } return &group.timers; }()",
        "timer_cost"),
    Bug("threads_share_one_shard", "src/sync/shards.hpp", "std::size_t this_threads_shard(",
        "return shard;", "return 0;", "timer_cost"),
]

SPIN_DEQUE = "tests/spin/deque.pml"
SPIN_WAKE_UP = "tests/spin/wake_up.pml"

IN_MODELS = [
    Bug("spin_pop_drops_its_fence", SPIN_DEQUE, "inline pop(",
        "fetch_add(BOTTOM, -1)", "store_release(BOTTOM, last)"),
    Bug("spin_push_publishes_nothing", SPIN_DEQUE, "inline push(",
        "fetch_add(BOTTOM, 1)", "last = load(BOTTOM) + 1; store_relaxed(BOTTOM, last)"),
    Bug("spin_ring_swap_drops_its_fence", SPIN_DEQUE, "inline replace_ring(",
        "store_seq_cst", "store_release"),
    Bug("spin_fork_drops_its_fence", SPIN_WAKE_UP, "inline run_task(",
        "fetch_add(PUSHED(1), 1)", "store_release(PUSHED(1), 1)"),
    Bug("spin_park_skips_the_recheck", SPIN_WAKE_UP, "inline park(", "respond();", ""),
    Bug("spin_searcher_keeps_the_duty", SPIN_WAKE_UP, "proctype worker(",
        "step_down(SEARCHER)", "fetch_add(HEADCOUNT, -SEARCHER)"),
]
