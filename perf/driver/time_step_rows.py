"""The rows for a loop that the main thread runs again and again, on each library's default pool."""

from .model import Entrant, Row, Sweep, field_of
from .surroundings import Surroundings, busy_neighbour, cpu_quota
from .targets import BEHIND_NO_PEER, AtMost, BeatsEveryPeer, Within

OPENMP = ("openmp", "llvm_openmp")


def steps(name: str, title: str, work: str, cells: int,
          rivals: tuple[str, ...] = (*OPENMP, "tbb")) -> Row:
    entrants = (*field_of("tine", "serial", *OPENMP, "tbb"),
                Entrant("tbb affinity", "tbb", f"affine_{work}"))
    names = ", ".join(rivals)
    targets = (BeatsEveryPeer(f"level with {names}", 1.0, rivals),
               BeatsEveryPeer(f"never under 0.95× of {names}", 0.95, rivals))
    return Row(name, title, work, cells, min(cells, 5_000), entrants, targets, reference=work,
               sweep=Sweep.ALL_CPUS, is_close=True, charted=True, note="Times are of one step.")


def plain(size: str, cells: int) -> Row:
    return steps(f"stencil_{size}", f"stencil step, {cells:,} cells", "stencil", cells, OPENMP)


def with_gap(size: str, cells: int, microseconds: int) -> Row:
    return steps(f"stencil_{size}_gap_{microseconds}us",
                 f"{cells:,} cells, then {microseconds:,} µs serial", f"stencil_gap_{microseconds}",
                 cells)


def heavy(duration: str, unit: str, cells: int) -> Row:
    return steps(f"stencil_step_{duration}{unit.replace('µ', 'u')}",
                 f"computing step of {duration} {unit}", "stencil_heavy", cells)


def disturbed(name: str, title: str, surroundings: Surroundings) -> Row:
    return Row(f"spin_{name}", f"100,000 cells, then 100 µs serial, {title}", "stencil_sustained",
               100_000, 5_000, field_of("tine", "serial", *OPENMP, "tbb"),
               (Within(1.05, "serial"), BEHIND_NO_PEER), reference="stencil_sustained",
               sweep=Sweep.ALL_CPUS, warm=False, surroundings=surroundings,
               note="Times are of one step, in samples of 0.3 s.")


TIME_STEPS = (
    plain("20k", 20_000), plain("100k", 100_000), plain("1m", 1_000_000),
    with_gap("20k", 20_000, 10), with_gap("20k", 20_000, 100), with_gap("100k", 100_000, 100),
    with_gap("1m", 1_000_000, 1_000),
    # The durations are roughly those on one thread.
    heavy("10", "µs", 500), heavy("100", "µs", 5_000), heavy("1", "ms", 50_000),
    heavy("3", "ms", 150_000),
)

SPINNING = (
    disturbed("quota", "under a quota of 60% of the CPUs", cpu_quota),
    disturbed("neighbour", "beside a busy process", busy_neighbour),
    Row("spin_after", "CPU use after the last step of a stencil", "stencil_then_idle", 100_000,
        5_000, field_of("tine", *OPENMP, "tbb"),
        (AtMost("spin_seconds", 2e-3, per_thread=True), AtMost("cpu_share", 0.001)),
        ("spin_seconds", "cpu_share"), reference="stencil_then_idle", sweep=Sweep.ALL_CPUS,
        warm=False, most_rounds=3,
        note="Spin is the pool's CPU time in the first 20 ms. CPU use is of one core, in the "
             "300 ms after that."),
)
