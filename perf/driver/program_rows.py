"""The rows for whole programs, on each library's default pool."""

from .model import Entrant, Row, Sweep, field_of
from .targets import AHEAD_OF_EVERY_PEER, BEHIND_NO_PEER
from .time_step_rows import OPENMP


def computing(work: str, title: str, size: int, smoke_size: int) -> Row:
    return Row(f"program_{work}", title, work, size, smoke_size,
               field_of("tine", "serial", "tbb", *OPENMP, "taskflow"), (BEHIND_NO_PEER,),
               reference=work, sweep=Sweep.ALL_CPUS, is_close=True, charted=True)


PROGRAMS = (
    computing("particles", "a step of 8,000 colliding grains", 8_000, 500),
    computing("spatial_index", "a k-d tree of 200,000 points", 200_000, 5_000),
    Row("program_fan_out", "a search that asks 8 shards", "fan_out", 1_024, 128,
        (Entrant("tine", "tine", program="run_tine_service"), *field_of("folly", "std_async"),
         Entrant("tine async", "tine")),
        (AHEAD_OF_EVERY_PEER,), ("seconds", "cpu_seconds", "p50_seconds", "p99_seconds"),
        reference="fan_out", sweep=Sweep.ALL_CPUS, charted=True,
        note="128 clients ask without pause. tine and Folly use coroutines and timers; the other "
             "two make calls that sleep. The times are per request, and p50 and p99 its latency."),
)
