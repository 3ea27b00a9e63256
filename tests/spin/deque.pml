/* include/tine/detail/work_deque.hpp. The owner pushes four entries and pops in any order, on a
 * ring that grows from two slots to four, while one thief tries twice and another once.
 *
 * Checked: each entry is taken exactly once, and no thief reads a ring that has been freed. */

#define ENTRIES 4
#define THREADS 3

#define TOP 0
#define BOTTOM 1
#define THIEVES 2
#define SHARED_RING 3
#define WORDS 10

/* A ring is named by its capacity, 2 or 4. Positions start at 1, so that none goes below 0. */
#define SLOT(ring, position) (2 + ring + (position) % ring)

#include "store_buffers.pml"

bit is_taken[ENTRIES + 1];
bit is_small_ring_freed;

inline take(taken) {
  d_step {
    assert(taken != 0 && !is_taken[taken]);
    is_taken[taken] = true;
    taken = 0
  }
}

inline replace_ring() {
  top = load(TOP);
  limit = top + 4;
  do
  :: top < load(BOTTOM) ->
     atomic { entry = load(SLOT(2, top)); store_relaxed(SLOT(4, top), entry); entry = 0; top++ }
  :: else -> break
  od;
  ring = 4;
  store_seq_cst(SHARED_RING, 4);
  is_small_ring_freed = (load(THIEVES) == 0)
}

inline push() {
  if
  :: load(BOTTOM) >= limit ->
     limit = load(TOP) + ring;
     if
     :: load(BOTTOM) >= limit -> replace_ring()
     :: else
     fi
  :: else
  fi;
  atomic { pushed++; last = load(BOTTOM); store_relaxed(SLOT(ring, last), pushed); last = 0; top = 0 };
  fetch_add(BOTTOM, 1) /* Publishes the entry. */
}

inline pop() {
  last = load(BOTTOM) - 1;
  fetch_add(BOTTOM, -1);
  top = load(TOP);
  if
  :: top < last -> won = true
  :: else ->
     if
     :: top == last -> compare_exchange(TOP, top, top + 1, won)
     :: else
     fi;
     store_relaxed(BOTTOM, last + 1)
  fi;
  atomic {
    if
    :: won -> entry = load(SLOT(ring, last)); take(entry)
    :: else
    fi;
    last = 0; top = 0; won = false
  }
}

proctype owner(byte me) {
  byte ring = 2, limit = 3, pushed, last, top, entry;
  bit won;
  do
  :: pushed < ENTRIES -> push()
  :: pop()
  :: pushed == ENTRIES && load(TOP) >= load(BOTTOM) -> break
  od
}

proctype thief(byte me; byte attempts) {
  byte top, ring, entry;
  bit won;
  do
  :: atomic { attempts > 0 -> attempts--; top = load(TOP) };
     if
     :: top < load(BOTTOM) ->
        fetch_add(THIEVES, 1);
        ring = load(SHARED_RING);
        d_step {
          assert(ring == 4 || !is_small_ring_freed);
          entry = load(SLOT(ring, top));
          ring = 0
        };
        fetch_add(THIEVES, -1);
        compare_exchange(TOP, top, top + 1, won)
     :: else
     fi;
     atomic {
       if
       :: won -> take(entry)
       :: else
       fi;
       top = 0; entry = 0; won = false
     }
  :: attempts == 0 -> break
  od
}

init {
  byte entry;
  atomic {
    memory[TOP] = 1; memory[BOTTOM] = 1; memory[SHARED_RING] = 2;
    run committer(0); run owner(0); run thief(1, 2); run thief(2, 1)
  };
  timeout;
  for (entry : 1 .. ENTRIES) {
    assert(is_taken[entry])
  }
}
