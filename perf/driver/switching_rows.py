"""The rows for the constructs that users of oneTBB and Taskflow have, at default thread counts."""

from .model import Entrant, Row, Sweep, field_of
from .targets import AtMost, Faster

TINE = Entrant("tine", "tine", program="run_tine_switching")


def against(peer: str, work: str, title: str, size: int, smoke_size: int, factor: float = 1) -> Row:
    return Row(f"switch_{work}", title, work, size, smoke_size, (TINE, *field_of("serial", peer)),
               (Faster(peer, factor),), reference=work, sweep=Sweep.ALL_CPUS, is_close=True)


SWITCHING = (
    against("tbb", "histogram", "a histogram of 20 million bytes", 20_000_000, 50_000),
    against("tbb", "tiled_stencil", "10 steps of a tiled 2,048 × 2,048 stencil", 2_048, 100),
    against("tbb", "graph_walk", "a walk of a graph of 200,000 nodes", 200_000, 2_000),
    against("tbb", "stable_records", "a stable sort of a million records", 1_000_000, 20_000),
    against("tbb", "sort_records", "sort a million records", 1_000_000, 20_000, 1.3),
    against("tbb", "text_pipeline", "a three-stage pipeline over 5,000 lines", 5_000, 100),
    *(against("taskflow", f"graph_{shape}", f"a {shape} graph of 20,000 tasks", 20_000, 500)
      for shape in ("wide", "deep", "random")),
    Row("switch_local_value", "one use of a thread's own value", "local_value", 1_000_000, 1_000,
        (TINE, *field_of("tbb")), (AtMost("seconds", 5e-9),), ("seconds",), sweep=Sweep.ALL_CPUS),
)
