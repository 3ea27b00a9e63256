"""The rows for coroutines, futures and timers, beside Folly's."""

from .model import Entrant, Row, Sweep, Target
from .targets import AtMost, Either, Faster

TINE = Entrant("tine", "tine", program="run_tine_service")
FOLLY = Entrant("folly", "folly")


def beside_folly(work: str, title: str, size: int, smoke_size: int, target: Target,
                 sweep: Sweep = Sweep.UP_TO_CPUS) -> Row:
    return Row(work, title, work, size, smoke_size, (TINE, FOLLY), (target,), sweep=sweep,
               charted=True)


COROUTINES = (
    beside_folly("coroutine_reschedule", "a coroutine reschedules itself", 20_000, 1_000,
                 Either(AtMost("seconds", 30e-9), Faster("folly", 10))),
    beside_folly("coroutine_tree", "a node in a tree of coroutines", 2**16 - 1, 2**9 - 1,
                 Either(AtMost("seconds", 60e-9), Faster("folly", 25))),
    beside_folly("future_chain", "a link in a chain of futures", 20_000, 1_000,
                 Faster("folly", 1), Sweep.ALL_CPUS),
    beside_folly("timers_fired", "one of 100,000 timers that fire", 100_000, 1_000,
                 Faster("folly", 1), Sweep.ALL_CPUS),
)
