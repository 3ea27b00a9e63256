"""The rows for the example servers, and for the start delay that it depends on."""

from .model import Entrant, Row, Sweep, Target
from .targets import AtLeast, AtMost, NearTheBest, Within

BACKENDS = {"tine": "reactor", "tine poller": "poller", "thread_pool": "thread_pool",
            "std_async": "std_async", "tine at nice 0": "reactor:TINE_COMPUTE_NICE=0"}
UNDER_WRK = ("wrk shares the CPUs with the server, and checks every reply. Each sample ends with "
             "SIGTERM, and fails if an accepted request is left unfinished.")


def served(scene: str, title: str, seconds: int, labels: tuple[str, ...], metrics: tuple[str, ...],
           *targets: Target) -> Row:
    entrants = tuple(Entrant(label, "service", f"{scene}:{BACKENDS[label]}") for label in labels)
    return Row(f"service_{scene}", title, scene, seconds, 2, entrants, targets, metrics, result=0,
               sweep=Sweep.ALL_CPUS, fresh=True, warm=False, on_request=True,
               note=UNDER_WRK)


def delayed(label: str, work: str) -> Entrant:
    return Entrant(label, "tine", work, program="run_tine_isolation")


SERVICE = (
    served("mixed", "the server, with its heavy and blocking routes saturated", 3, (*BACKENDS,),
           ("tiny_p50_seconds", "tiny_p99_seconds", "heavy_per_second", "blocking_per_second"),
           Within(0.1, "thread_pool", "tiny_p99_seconds"),
           Within(1, "std_async", "tiny_p99_seconds"), NearTheBest("heavy_per_second", 0.9)),
    served("tiny", "the server, with only its tiny route saturated", 2,
           ("tine", "tine poller", "thread_pool", "std_async"),
           ("tiny_per_second", "tiny_p50_seconds", "tiny_p99_seconds")),
    served("overload", "the server, at ten times the heavy route's capacity", 5, ("tine",),
           ("times_capacity", "refused_share", "capacity_share", "resident_bytes", "growth_bytes"),
           AtLeast("times_capacity", 10), AtMost("growth_bytes", 2**20, always=True)),
    Row("service_gateway", "the gateway, while one tenant asks for twice its capacity", "tenants",
        8, 2, (Entrant("quiet tenant", "gateway", "tenants:gateway"),
               Entrant("in one queue", "gateway", "one_tenant:gateway")),
        (AtLeast("times_capacity", 2), AtMost("p99_times_unloaded", 2, always=True),
         AtMost("growth_bytes", 2**20, always=True)),
        ("times_capacity", "capacity_per_second", "unloaded_p99_seconds", "loaded_p99_seconds",
         "p99_times_unloaded", "resident_bytes", "growth_bytes"), result=0, sweep=Sweep.ALL_CPUS,
        fresh=True, warm=False, most_rounds=3, on_request=True, note=UNDER_WRK),
    Row("service_start_delay", "3,000 tasks on latency, one at a time", "busy", 3_000, 100,
        (delayed("compute busy", "busy"), delayed("unloaded", "unloaded"),
         delayed("default slice", "busy_default_slice")),
        (Within(2, "unloaded", "p99_seconds"),), ("p50_seconds", "p99_seconds", "p99.9_seconds"),
        sweep=Sweep.ALL_CPUS, fresh=True, warm=False, most_rounds=3, on_request=True,
        note="From submit to the task's first line. The last entrant has compute busy too, and "
             "time_slice set to 0."),
)
