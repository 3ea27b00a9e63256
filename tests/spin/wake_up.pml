/* The sleep and wake handshake of src/threads/waker.cpp, down to the parker's futex. A pool with a
 * parallelism of two has three threads. An outside thread submits two tasks, and one task may make
 * a third. Each task ends, or computes for ever, or blocks for ever in managed_block.
 *
 * Checked, whenever nothing can move: if a task is still queued, then two
 * are computing. There is no monitor and no timeout that could cover for a lost wake-up. */

#define PARALLELISM 2
#define WORKERS 3
#define THREADS 4
#define SUBMISSIONS 2

/* A queue is two counts. The submission queue is 0, and the deque of the worker that forks is 1. */
#define PUSHED(queue) (queue)
#define TAKEN(queue) (2 + queue)
#define HEADCOUNT 4
#define PARKER(worker) (5 + worker)
#define WORDS 8

#define RUNNER 1
#define SEARCHER 4
#define running(count) ((count) % SEARCHER)
#define searching(count) ((count) / SEARCHER)
#define wants_announcements(count) ((count) < PARALLELISM)

#define EMPTY 0
#define ASLEEP 1
#define NOTIFIED 2
#define NOBODY 9

#include "store_buffers.pml"

bit is_locked;
byte idle[WORKERS], idle_count; /* Guarded by the lock. The most recently parked is last. */
bit is_in_futex[WORKERS];

bit has_forked;
byte started, computing;

#define has_entry(queue) (load(TAKEN(queue)) < load(PUSHED(queue)))

inline lock() {
  atomic { !is_locked; d_step { drain(); is_locked = true } }
}

/* The wake-up comes after the unlock. */
inline unlock() {
  d_step { drain(); is_locked = false };
  if
  :: woken != NOBODY ->
     d_step { flag = (memory[PARKER(woken)] == ASLEEP); memory[PARKER(woken)] = NOTIFIED };
     d_step { is_in_futex[woken] = is_in_futex[woken] && !flag; woken = NOBODY; flag = false }
  :: else
  fi
}

/* One queue after the other. */
inline look_for_work() {
  flag = has_entry(0);
  flag = flag || has_entry(1)
}

inline respond() {
  if
  :: wants_announcements(load(HEADCOUNT)) -> look_for_work()
  :: else
  fi;
  atomic {
    if
    :: flag && idle_count > 0 ->
       idle_count--;
       woken = idle[idle_count];
       idle[idle_count] = 0;
       fetch_add(HEADCOUNT, RUNNER + SEARCHER)
    :: else
    fi;
    flag = false
  }
}

inline signal_work() {
  if
  :: wants_announcements(load(HEADCOUNT)) -> lock(); respond(); unlock()
  :: else
  fi
}

/* waker::stop_searching() and places::begin_block(). */
inline step_down(role) {
  atomic { fetch_add(HEADCOUNT, -role); flag = wants_announcements(memory[HEADCOUNT]) };
  if
  :: flag -> look_for_work()
  :: else
  fi;
  if
  :: flag -> flag = false; lock(); respond(); unlock()
  :: else
  fi
}

/* deque.pml checks the taking itself. */
inline try_take(queue) {
  d_step {
    if
    :: !has_task && has_entry(queue) -> drain(); memory[TAKEN(queue)]++; has_task = true
    :: else
    fi
  }
}

inline sleep() {
  compare_exchange(PARKER(me), EMPTY, ASLEEP, flag);
  do
  :: flag && load(PARKER(me)) == ASLEEP ->
     is_in_futex[me] = (memory[PARKER(me)] == ASLEEP);
end_parked:
     !is_in_futex[me]
  :: else -> break
  od;
  atomic { memory[PARKER(me)] = EMPTY; flag = false; is_searching = true }
}

inline park() {
  lock();
  atomic {
    fetch_add(HEADCOUNT, -RUNNER - (is_searching -> SEARCHER : 0));
    idle[idle_count] = me;
    idle_count++
  };
  respond(); /* The re-check. */
  unlock()
}

inline run_task() {
  atomic { has_task = false; started++ };
  if
  :: atomic { !has_forked; has_forked = true };
     fetch_add(PUSHED(1), 1);
     signal_work()
  :: skip
  fi;
  if
  :: skip
  :: computing++;
end_computing:
     false
  :: step_down(RUNNER);
end_blocked:
     false
  fi
}

proctype worker(byte me) {
  byte woken = NOBODY;
  bit flag, has_task, is_searching;
  do
  :: sleep();
     do
     :: if
        :: !is_searching ->
           try_take(0);
           if
           :: !has_task && 2 * searching(load(HEADCOUNT)) < running(load(HEADCOUNT)) ->
              atomic { fetch_add(HEADCOUNT, SEARCHER); is_searching = true }
           :: else
           fi
        :: else
        fi;
        if
        :: is_searching -> try_take(0); try_take(1)
        :: else
        fi;
        if
        :: !has_task -> break
        :: has_task && is_searching -> is_searching = false; step_down(SEARCHER)
        :: else
        fi;
        run_task()
     od;
     park()
  od
}

proctype producer(byte me) {
  byte woken = NOBODY;
  bit flag;
  do
  :: load(PUSHED(0)) < SUBMISSIONS -> fetch_add(PUSHED(0), 1); signal_work()
  :: else -> break
  od
}

init {
  byte thread;
  atomic {
    for (thread : 0 .. WORKERS - 1) {
      idle[thread] = thread;
      run committer(thread);
      run worker(thread)
    };
    idle_count = WORKERS;
    run committer(WORKERS);
    run producer(WORKERS)
  };
  timeout;
  assert(started == SUBMISSIONS + has_forked || computing == PARALLELISM)
}
