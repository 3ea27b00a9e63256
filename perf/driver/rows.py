"""Every row of the benchmark, with its targets."""

from dataclasses import replace

from .coroutine_rows import COROUTINES
from .model import Entrant, Row, Sweep, Target, field_of
from .primitive_rows import PRIMITIVES
from .program_rows import PROGRAMS
from .service_rows import SERVICE
from .switching_rows import SWITCHING
from .targets import AHEAD_OF_EVERY_PEER, BEHIND_NO_PEER, AtMost, Faster, Within
from .time_step_rows import OPENMP, SPINNING, TIME_STEPS

MILLION = 1_000_000


def probe(label: str = "tine", work: str | None = None, threads: int | None = None) -> Entrant:
    return Entrant(label, "tine", work, threads=threads, program="run_tine_probes")


def structured(work: str, title: str, size: int, smoke_size: int, *targets: Target,
               note: str = "") -> Row:
    entrants = field_of("tine", "serial", "tbb", *OPENMP, "taskflow", "rayon", "jdk")
    return Row(work, title, work, size, smoke_size, entrants, targets or (BEHIND_NO_PEER,),
               reference=work, charted=True, is_close=not targets, note=note)


def grouped(work: str, title: str, size: int, smoke_size: int, *targets: Target) -> Row:
    row = structured(work, title, size, smoke_size, *targets)
    return replace(row, entrants=(*row.entrants, Entrant("rayon scope", "rayon", f"scoped_{work}")))


def calls(work: str, title: str, size: int, factor: float) -> Row:
    entrants = field_of("tine", "std_async", "tbb", "taskflow", "asio", "folly", "rayon", "jdk")
    return Row(work, title, work, size, 200, entrants, (Faster("std_async", factor),), charted=True,
               note="A JDK caller may run its own task while it waits; no other caller does.")


def other_executors(work: str) -> tuple[Entrant, ...]:
    return tuple(Entrant(f"tine {kind}", "tine", f"{kind}_{work}") for kind in ("fifo", "blocking"))


def posts(work: str, title: str) -> Row:
    entrants = (*field_of("tine", "tbb", "taskflow", "asio", "folly", "rayon", "jdk"),
                *other_executors(work))
    targets = (Faster("jdk", 1), Faster("tbb", 2), Faster("asio", 5),
               Faster("asio", 2, "tine fifo"), Faster("asio", 2, "tine blocking"))
    return Row(work, title, work, MILLION, 10_000, entrants, targets, charted=True)


OUTSIDE = ("The caller is one of the threads in tine, oneTBB and OpenMP. It may help in the JDK, and "
           "only waits in Rayon and Taskflow.")

RACES = (
    replace(structured("fib", "fib(35) by join", 35, 20, Within(1.3, "serial", only_at_threads=1),
                       Faster("tbb", 18), Faster("rayon", 1.6), Faster("jdk", 2.5)),
            is_close=True),
    grouped("skynet", "skynet, 10 million leaves", 10 * MILLION, 10_000,
            Faster("tbb", 6), AHEAD_OF_EVERY_PEER),
    grouped("queens", "12 queens", 12, 8),
    grouped("tree_search", "unbalanced tree search", 5_000, 200),
    grouped("matrix", "512 × 512 matrix product", 512, 128),
    calls("call_each", "2,000 calls, worker spinning", 2_000, 30),
    calls("call_batch", "100 calls then 100 gets, 20 times", 2_000, 60),
    posts("post_1", "a million posts, 1 producer"),
    posts("post_4", "a million posts, 4 producers"),
    structured("for_uniform", "for, 4 million uniform items", 4 * MILLION, 10_000),
    structured("for_skewed", "for, 100,000 skewed items", 100_000, 5_000),
    structured("for_tiny", "for, 1,000 items, 1,000 times", 1_000, 20, note=OUTSIDE),
    structured("reduce_uniform", "reduce, 4 million uniform items", 4 * MILLION, 10_000),
    structured("reduce_skewed", "reduce, 100,000 skewed items", 100_000, 5_000),
    structured("reduce_tiny", "reduce, 1,000 items, 1,000 times", 1_000, 20, note=OUTSIDE),
    structured("sort_integers", "sort 10 million integers", 10 * MILLION, 50_000,
               Faster("tbb", 1.3)),
    structured("sort_strings", "sort 500,000 strings", 500_000, 20_000, Faster("tbb", 1.3)),
)
# Its size is chosen for the cache, so it has no growth row.
TREE_SUM = replace(structured("tree_sum", "tree of 16,383 nodes, 64 sums by join", 14, 8,
                              Within(1.5, "serial", only_at_threads=1)), is_close=True)
RACE_NAMED = {row.name: row for row in RACES}

LATENCY = (
    Row("call_parked", "a call, pool parked", "call_parked", 30, 3,
        field_of("tine", "std_async", "tbb", "taskflow", "asio", "folly"), charted=True,
        note="The time is the median round trip after 5 ms of idleness. The CPU time is the mean "
             "of a call and that pause."),
    Row("tick", "one task every millisecond", "tick", 200, 20,
        field_of("tine", "serial", "tbb", "taskflow", "asio", "folly") + other_executors("tick"),
        (AtMost("cpu_share", 0.10),), ("median_delay_seconds", "p99_delay_seconds", "cpu_share"),
        most_rounds=3, note="CPU use is of one core. Serial shows what the producer alone costs."),
    Row("managed_block", "managed_block with nothing queued", "managed_block", 100_000, 1_000,
        (probe(),), (AtMost("seconds", 100e-9), AtMost("started_threads", 0, always=True)),
        ("seconds", "cpu_seconds", "started_threads")),
)

MEMORY = (
    Row("join_allocations", "allocations in the 1.3 million joins of fib(30)", "join_allocations",
        30, 20, (probe(),), (AtMost("allocations", 0),), ("allocations", "growth_bytes"),
        reference="fib", note="Counts operator new; growth is that of resident memory."),
    Row("queue_memory", "a million queued tasks", "queue_memory", MILLION, 100_000, (probe(),),
        (AtMost("task_bytes", 96), AtMost("kept_share", 0.05)), ("task_bytes", "kept_share"),
        sweep=Sweep.ALL_CPUS, fresh=True, warm=False, most_rounds=3,
        note="Resident memory per task, and the share of it still held up to 3 s after the burst. "
             "The workers are held at max_threads on purpose, which tine logs."),
)

MIGRATION = (
    Row("sleeping_calls", "1,000 calls that sleep 100 ms", "sleeping_calls", 1_000, 50,
        field_of("tine", "std_async"), (Within(1.1, "std_async"),),
        sweep=Sweep.ALL_CPUS, fresh=True, warm=False),
    Row("computing_calls", "10,000 calls that compute for 100 µs", "computing_calls", 10_000, 200,
        field_of("tine", "std_async"),
        (Faster("std_async", 1), AtMost("peak_threads", 3, per_thread=True, always=True)),
        ("seconds", "cpu_seconds", "peak_threads"), sweep=Sweep.ALL_CPUS, fresh=True, warm=False,
        note="Peak threads is the kernel's count of all but the caller, tine's monitor included."),
    Row("idle_wakeups", "wake-ups in 3 s, once the spares have retired", "idle_wakeups", 200, 20,
        (probe(),), (AtMost("wakeups", 0, always=True),), ("wakeups",),
        sweep=Sweep.ALL_CPUS, fresh=True, warm=False, most_rounds=1),
)


def ported(work: str, title: str, size: int, smoke_size: int, reference: str | None = None,
           limit: float = 1) -> Row:
    entrants = (Entrant("tine", "tine", program="run_tine_compat"), *field_of("jdk25"))
    return Row(work, title, work, size, smoke_size, entrants,
               (Within(limit, "jdk25"), Within(0.2, "jdk25", "peak_bytes")),
               ("seconds", "cpu_seconds", "peak_bytes"), reference=reference,
               note="The same classes in both languages. Most of the JVM's memory is the "
                    "256 MiB young generation that it is given.")


PORTED = (
    ported("recursive_task", "fib(35) by RecursiveTask", 35, 20, "fib", 1),
    ported("counted_completer", "map-reduce by CountedCompleter, 4 million leaves", 4 * MILLION,
           10_000, "mixed_sum", 1.2),
    *(replace(ported(work, f"a million thenApply stages, {title}", MILLION, 1_000),
              sweep=Sweep.ALL_CPUS)
      for work, title in (("chain_pending", "in chains of 100 that are completed afterwards"),
                          ("chain_complete", "each on a future that is complete"))),
    ported("chain_async", "200,000 thenApplyAsync stages, in chains of 100", 200_000, 1_000),
    ported("fixed_execute", "a fixed pool: execute, 200,000 times", 200_000, 1_000),
    ported("fixed_batch", "a fixed pool: 200,000 submits, 100 at a time", 200_000, 1_000),
    ported("fixed_each", "a fixed pool: submit and get, 5,000 times", 5_000, 100),
)


def oversubscribed(name: str, title: str, size: int) -> Row:
    return replace(RACE_NAMED[name], name=f"workers_{name}",
                   title=f"more workers than CPUs: {title}",
                   size=size, entrants=field_of("tine", "tbb", "rayon"), targets=(),
                   sweep=Sweep.BEYOND_CPUS, most_rounds=3, charted=False)


MANY_CORES = (
    Row("fork_sharing", "CPU time of fib(32), on every CPU and on one", "fib", 32, 20,
        (*field_of("tine"), Entrant("tine on 1", "tine", threads=1),
         probe("control", "fib_sharing_a_line"), probe("control on 1", "fib_sharing_a_line", 1)),
        (Within(1.15, "tine on 1", "cpu_seconds"),), reference="fib",
        sweep=Sweep.ALL_CPUS,
        note="Each fork of the control adds to one counter, to show what a shared line costs."),
    Row("search_cost", "20,000 forced steals beside blocked spares", "search_beside_spares",
        20_000, 100, (probe("4,000 spares"), probe("no spares", "search_without_spares")),
        (Within(1.25, "no spares"), Within(1.25, "no spares", "cpu_seconds")),
        ("seconds", "cpu_seconds"), sweep=Sweep.ALL_CPUS, fresh=True),
    Row("timer_sharing", "200,000 timers armed and cancelled by each thread", "cancelled_timers",
        200_000, 1_000, (probe(), probe("tine on 1", threads=1)), (Within(1.3, "tine on 1"),),
        ("seconds", "cpu_seconds"), sweep=Sweep.ALL_CPUS,
        note="A thread on every CPU, beside one thread alone. All use the same executor."),
    oversubscribed("fib", "fib(30)", 30),
    oversubscribed("skynet", "skynet, a million leaves", MILLION),
    oversubscribed("post_4", "200,000 posts, 4 producers", 200_000),
)

LINEAR_ALLOWANCE = 1.3  # A larger size fits the caches less well, and a sort is n log n.


def growth(name: str, size: int | None = None, times_the_work: float = 10) -> Row:
    base = RACE_NAMED[name]
    size = size or 10 * base.size
    small = f"size {base.size:,}"
    limit = times_the_work * LINEAR_ALLOWANCE
    return replace(
        base, name=f"growth_{name}", title=f"{name} with {times_the_work:g} times the work",
        size=size,
        entrants=(Entrant(f"size {size:,}", "tine"), Entrant(small, "tine", size=base.size)),
        targets=(Within(limit, small), Within(limit, small, "peak_bytes")),
        metrics=("seconds", "cpu_seconds", "peak_bytes"), sweep=Sweep.ALL_CPUS, warm=False,
        most_rounds=3, charted=False, note="")


# Work counts calls for fib, placements for queens, and multiplications for the matrix.
UNEVEN_GROWTH = {"fib": (40, 11.1), "queens": (14, 32.0), "matrix": (1152, 11.4)}
GROWTH = tuple(growth(row.name, *UNEVEN_GROWTH.get(row.name, (None, 10))) for row in RACES)

ROWS = (TREE_SUM, *RACES, *TIME_STEPS, *COROUTINES, *PRIMITIVES, *PROGRAMS, *LATENCY, *SPINNING,
        *MEMORY, *MIGRATION, *PORTED, *SWITCHING, *MANY_CORES, *GROWTH, *SERVICE)

# Names that pick several rows on the command line.
GROUPS = {
    "ported": tuple(row.name for row in PORTED),
    "headline": ("tree_sum", "fib", "skynet", "post_1", "post_4", "coroutine_reschedule",
                 "coroutine_tree", "sleeping_calls", "counted_completer",
                 *(row.name for row in TIME_STEPS)),
}
