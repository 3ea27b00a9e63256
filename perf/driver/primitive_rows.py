"""The rows for the parts of a service, beside Folly's."""

from .coroutine_rows import FOLLY, TINE
from .model import Entrant, Row, Sweep
from .targets import AtMost, Faster, Within

MILLION = 1_000_000


def primitive(work: str, title: str, size: int = 20_000) -> Row:
    return Row(f"primitive_{work}", title, work, size, 500, (TINE, FOLLY), (Faster("folly", 1),),
               sweep=Sweep.ALL_CPUS)


def held_memory(work: str, title: str) -> Row:
    tenth = Entrant("a tenth as many", "tine", size=MILLION // 10, program=TINE.program)
    return Row(f"primitive_{work}", title, work, MILLION, 10_000, (TINE, tenth),
               (Within(1.1, tenth.label, "task_bytes"), AtMost("kept_share", 0.05)),
               ("task_bytes", "kept_share"), sweep=Sweep.ALL_CPUS, fresh=True, warm=False,
               most_rounds=3)


PRIMITIVES = (
    primitive("sleep", "one of 100,000 coroutines that sleep", 100_000),
    primitive("timeout", "a timeout around a task that suspends"),
    primitive("timeout_ready", "a timeout around a task that returns at once"),
    primitive("all", "all of two tasks that suspend"),
    primitive("all_ready", "all of two tasks that return at once"),
    primitive("race", "a race whose loser is cancelled", 5_000),
    primitive("retry", "a retry that fails once", 5_000),
    primitive("retry_ready", "a retry that succeeds at once"),
    primitive("shared", "one of 100 waiters of a shared future"),
    primitive("scope", "a child of a scope"),
    primitive("mutex_alone", "a mutex with one caller"),
    primitive("mutex_contended", "a mutex with 32 callers that suspend under it"),
    primitive("semaphore_alone", "a semaphore with one caller"),
    primitive("semaphore_contended", "a semaphore of 4 with 32 such callers"),
    primitive("channel", "an item through a channel of 64, 4 senders to 4 receivers"),
    primitive("serial_queue", "a task through a serial queue", 200_000),
    primitive("fair_queue", "a task through a fair queue", 200_000),
    primitive("keyed_queue", "a task through one of 1,000 keys", 200_000),
    held_memory("sleepers_woken", "a million sleeping coroutines in a scope"),
    held_memory("sleepers_cancelled", "the same, cancelled all at once"),
    held_memory("keys_used_once", "a million keys, each with one task"),
)
