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
FORK_CONTEXT = "include/tine/detail/fork_context.hpp"
HIDING = "src/forkjoin/hidden_forks.cpp"
WAKER = "src/threads/waker.cpp"
PLACES = "src/threads/places.cpp"
CALLS = "src/threads/call_threads.cpp"
LAUNCHER = "src/threads/launcher.cpp"
ALARM = "src/threads/monitor_alarm.cpp"
POLLING = "src/threads/poller_door.cpp"
LIFECYCLE = "src/threads/lifecycle.cpp"
SUBMISSIONS = "src/queues/submission_queue.hpp"
TIMERS = "src/io/timers.cpp"
TIMER_THREAD = "src/io/timer_thread.cpp"
QUEUES = "src/admission/queue_tree.cpp"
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
    Bug("park_skips_the_recheck", "src/threads/idle_stack.cpp", "bool idle_stack::park(",
        "set_.waker.respond(held);", ";", "waking"),
    Bug("searcher_keeps_the_duty", WAKER, "void waker::stop_searching(",
        "announce();", ";", "waking"),
    Bug("moved_batch_is_not_signalled", "src/workers/work_finder.cpp",
        "work_finder::keep_all_but_first(", "self_.signal_work();", ";", "waking"),
    Bug("last_thread_leaves_the_gate_open", LAUNCHER, "bool launcher::try_uncount_idle_thread(",
        "set_.queues.submissions.shut_gate();", ";", "waking"),
    Bug("refused_thread_is_forgotten", WAKER, "void waker::respond(",
        "set_.count.set(headcount::flag::saturated);", "return;", "waking"),
    Bug("growth_wakes_nobody", "src/threads/pool_size.cpp", "int pool_size::change_to(",
        "set_.waker.respond(held);", ";", "resizing"),
    Bug("block_skips_the_recheck", PLACES, "void places::give_up(",
        "set_.waker.respond(held);", ";", "blocking"),
    Bug("spare_is_not_returned", PLACES, "void places::end_block(",
        "set_.count.add(weight_of(self));", ";", "blocking"),
    Bug("surplus_worker_goes_on", "src/workers/worker_loop.cpp", "bool may_go_on() noexcept",
        "threads_.count.is_overfull()", "false", "blocking"),
    Bug("unlisting_skips_the_second_look", PLACES, "wake_signal.exchange(&must_check_in)",
        "has_stopped(candidate)", "true", "blocking"),
    Bug("resumed_worker_stays_unlisted", PLACES, "void places::enlist(",
        "set_.config().stealing", "set_.config().stealing && listed.wake_signal != &must_check_in", "blocking"),
    Bug("waiters_are_never_nudged", "src/threads/own_task_waits.cpp", "void own_task_waits::break_deadlock(",
        "nudge(unstarted->state);", ";", "blocking"),
    Bug("kept_place_skips_the_recheck", PLACES, "bool places::try_keep(",
        "set_.waker.announce();", ";", "blocking"),
    Bug("kept_place_is_never_freed", PLACES, "bool places::free_kept_places(",
        "listed.keeps_place.exchange(false)", "false", "blocking"),
    Bug("late_refusal_is_forgotten", LAUNCHER, "bool launcher::finish_start(",
        "set_.waker.respond(held);", ";", "waking"),
    Bug("rescue_starts_no_spare", PLACES, "bool places::rescue(",
        "set_.waker.respond(held);", ";", "monitor"),
    Bug("rescued_worker_stays_uncounted", PLACES, "void places::restore(const",
        "set_.count.add(weight_of(self));", ";", "monitor"),
    Bug("monitor_skips_the_recheck", ALARM, "void monitor_alarm::fall_asleep(",
        "set_.waker.respond(held);", ";", "monitor"),
    Bug("a_sleeping_monitor_is_not_told_to_watch", ALARM, "void monitor_alarm::watch_queued_work(",
        "fall_asleep(held);", ";", "monitor"),
    Bug("lender_keeps_two_places", CALLS, "void call_threads::reclaim_place(",
        "set_.places.give_up(self);", ";", "calls"),
    Bug("borrower_keeps_the_place", CALLS, "void call_threads::return_place(",
        "set_.places.give_up(self);", ";", "calls"),
    Bug("guest_leaves_work_behind", PLACES, "void places::give_up(",
        "set_.queues.has_work()", "!self.is_guest() && set_.queues.has_work()", "guests"),
    Bug("guests_start_no_monitor", ALARM, "void monitor_alarm::rouse(",
        "set_.launcher.ensure_a_monitor(held);", ";", "guests"),
    Bug("joiner_helps_a_stranger", "src/forkjoin/forks.cpp", "job* steal_descendant(",
        "descends_from(innermost, scope)", "innermost != nullptr", "forking"),
    Bug("frame_ends_under_a_helper", "src/forkjoin/forks.cpp", "frame_scope::~frame_scope(",
        "self.frames_mutex", "*new adaptive_mutex", "forking"),
    Bug("dug_up_forks_are_not_signalled", "src/forkjoin/forks.cpp", "bool dig_up(",
        "self.signal_work();", ";", "forking"),
    Bug("thief_skips_the_heavy_fence", HIDING, "void force_forks(",
        "platform::heavy_fence();", ";", "hiding"),
    Bug("hidden_fork_publishes_nothing", FORK_CONTEXT, "bool set_newest_hidden(",
        RELEASE, RELAXED, "hiding"),
    Bug("owner_ignores_the_request", FORK_CONTEXT, "bool set_newest_hidden(",
        "mode.load(std::memory_order_relaxed) == fork_mode::hiding",
        "mode.load(std::memory_order_relaxed) != fork_mode::showing", "hiding"),
    Bug("hiding_does_not_count_as_work", "src/threads/worker.hpp", "bool may_have_forks(",
        "mode.load() <= fork_mode::asked", "false", "hiding"),
    Bug("hiding_starts_unannounced", HIDING, "void consider_hiding(",
        "self.signal_work();", ";", "hiding"),
    Bug("thief_only_asks", HIDING, "void ask_for_forks(",
        "force_forks(self, victim);", ";", "hiding"),
    Bug("forced_forks_are_shown_twice", HIDING, "void show_forks(",
        "std::exchange(self.newest_forced, nullptr)", "static_cast<job*>(nullptr)", "hiding"),
    Bug("new_fork_is_taken_for_a_forced_one", HIDING, "void show_new_fork(",
        "forked.older == &forked", "false", "hiding"),
    Bug("owner_shows_without_the_mutex", HIDING, "void show_forks(",
        "self.hidden_mutex", "*new adaptive_mutex", "hiding"),
    Bug("group_child_publishes_nothing", "src/forkjoin/task_group.cpp",
        "void task_group::finish_child(", RELEASE, RELAXED, "forking"),
    Bug("group_home_drops_its_fence", "include/tine/task_group.hpp", "void count_run_at_home(",
        SEQ_CST, RELEASE, "forking"),
    Bug("poller_is_left_unattended", POLLING, "void poller_door::release(",
        "set_.waker.respond(held);", ";", "polling"),
    Bug("poller_waiter_skips_the_recheck", POLLING, "poller* poller_door::begin_waiting(",
        "set_.waker.respond(held);", ";", "polling"),
    Bug("guests_fork_keeps_workers_from_the_poller", POLLING, "poller* poller_door::begin_waiting(",
        "set_.count.is_crowded_by_guests()", "false", "polling"),
    Bug("swallowed_interrupt_is_not_repeated", "src/workers/poll_turns.cpp",
        "void poll_turns::poll(", "source->interrupt();", ";", "polling"),
    Bug("compat_forks_are_no_work", "src/threads/worker.hpp", "bool has_tasks(",
        "!compat_forks.empty()", "false", "layers"),
    Bug("block_ignores_the_listener", PLACES, "void places::give_up(",
        "now.has(headcount::flag::listener)", "false", "layers"),
    Bug("listener_is_not_told", WAKER, "void waker::respond(",
        "set_.host.on_change();", ";", "layers"),
    Bug("cancelling_hides_the_end", LIFECYCLE, "void lifecycle::end_keep_alive(",
        "check_quiescence(held);", ";", "shutdown"),
    Bug("drain_misses_the_last_task", "src/threads/progress_waits.hpp", "void signal_task_ended(",
        "waiters_.load()", f"waiters_.load({RELAXED})", "shutdown"),
    Bug("drain_ignores_settling_tasks", "src/registry/stopping.cpp",
        "std::uint64_t await_registry(", "settling == 0", "true", "shutdown"),
    Bug("shutdown_leaves_the_gate_open", LIFECYCLE, "void lifecycle::advance_to(",
        "set_.queues.submissions.shut_gate();", ";", "shutdown"),
    Bug("quiescence_ignores_submissions", LIFECYCLE, "bool lifecycle::is_quiescent(",
        "set_.queues.has_queued_tasks()", "false", "shutdown"),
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
    Bug("a_cancelled_waiter_is_served", "include/tine/detail/waiter.hpp", "Waiter* claim_first(",
        "first->state.try_claim()", "(first->state.try_claim(), true)", "services"),
    Bug("a_permit_publishes_nothing", "src/services/semaphore.cpp", "void give_back(",
        RELEASE, RELAXED, "services"),
    Bug("an_unwanted_item_is_dropped", "include/tine/detail/channel_state.hpp",
        "void discard_result(", "this->is_unwanted()", "false", "services"),
    Bug("a_timeout_lets_a_served_wait_go", "src/services/contest.cpp", "void stop_inputs() noexcept",
        "source->state.has_any(completion::must_be_awaited)", "false", "services"),
    Bug("a_cancelled_entry_keeps_its_place", QUEUES, "queue_tree::start_next(",
        "queue.finish();", "", "services"),
    Bug("a_cancelled_coroutine_is_given_its_place", "src/admission/queue_entry.cpp", "entry::run(",
        "ticket_ = {};", "{ ticket_ = {}; if (keeper) *keeper = std::move(place); }",
        "services.a_coroutine_is_cancelled"),
    Bug("a_freed_place_gets_no_turn", QUEUES, "queue_tree::go_on_after(",
        "queue_turns(missing);", "", "services"),
    Bug("a_scope_ends_before_its_children", "src/services/scope.cpp", "void cancel_and_wait(",
        "sleep_until(emptied_, completion::done);", "", "services"),
    Bug("a_drain_misses_the_last_ticket", "src/admission/held_work.cpp", "work_ticket::end(",
        "platform::futex_wake_all(&has_sleeper);", "", "services"),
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
