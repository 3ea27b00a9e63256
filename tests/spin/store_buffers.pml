/* Shared memory behind store buffers. The model defines THREADS and WORDS first, and gives each
 * thread a number called `me`.
 *
 * A store that is not sequentially consistent waits in its thread's buffer, where only that thread
 * sees it. Stores to different words leave the buffer in any order, unless a release is between
 * them. A buffer holds one store for each word. */

byte memory[WORDS];

byte buffer_size[THREADS];
bit is_waiting[THREADS * WORDS];
byte waiting_value[THREADS * WORDS];
#define AT(thread, word) (thread * WORDS + word)

hidden byte each_word;

#define load(word) (is_waiting[AT(me, word)] -> waiting_value[AT(me, word)] : memory[word])

inline commit(thread, word) {
  if
  :: is_waiting[AT(thread, word)] ->
     memory[word] = waiting_value[AT(thread, word)];
     buffer_size[thread]--;
     is_waiting[AT(thread, word)] = false;
     waiting_value[AT(thread, word)] = 0
  :: else
  fi
}

/* Every read-modify-write starts with this, in the same step. */
inline drain() {
  each_word = 0;
  do
  :: buffer_size[me] > 0 -> commit(me, each_word); each_word++
  :: else -> break
  od;
  skip
}

inline store_relaxed(word, stored) {
  d_step {
    commit(me, word);
    buffer_size[me]++;
    waiting_value[AT(me, word)] = stored;
    is_waiting[AT(me, word)] = true
  }
}

inline store_release(word, stored) {
  atomic { d_step { drain() }; store_relaxed(word, stored) }
}

inline store_seq_cst(word, stored) {
  d_step { drain(); memory[word] = stored }
}

inline fetch_add(word, amount) {
  d_step { drain(); memory[word] = memory[word] + amount }
}

inline compare_exchange(word, expected, desired, succeeded) {
  d_step {
    drain();
    succeeded = (memory[word] == expected);
    memory[word] = (succeeded -> desired : memory[word])
  }
}

/* Commits the waiting stores of one thread, one at a time and whenever it likes. */
proctype committer(byte thread) {
  byte chosen;
end:
  do
  :: atomic {
       buffer_size[thread] > 0;
       select (chosen : 0 .. WORDS - 1);
       commit(thread, chosen);
       chosen = 0
     }
  od
}
