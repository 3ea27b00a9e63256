"""What a row's runners have to live with: nothing, a busy neighbour, or a CPU quota."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from .machine import usable_cpus

# Surroundings last for one contest. They yield the words to put before each runner's command.
Surroundings = Callable[[], AbstractContextManager[list[str]]]

CGROUPS = Path("/sys/fs/cgroup")
QUOTA_PERIOD_MICROSECONDS = 100_000  # The kernel's default.
QUOTA_SHARE = 0.6  # Of the usable CPUs.
# It ends by itself if the driver is killed.
NEIGHBOUR = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): sum(range(100_000))"


class Unavailable(Exception):
    """This machine cannot provide the surroundings."""


@contextmanager
def idle_machine() -> Iterator[list[str]]:
    yield []


@contextmanager
def busy_neighbour() -> Iterator[list[str]]:
    """Another process computes on one thread without pause."""
    with subprocess.Popen([sys.executable, "-c", NEIGHBOUR, str(os.getpid())]) as neighbour:
        try:
            yield []
        finally:
            neighbour.kill()


def own_cpu_cgroup() -> Path:
    """The folder of this process's cgroup, in version 1's CPU hierarchy or else in version 2's."""
    memberships = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    for _, controllers, path in memberships:
        if "cpu" in controllers.split(","):
            return CGROUPS / "cpu" / path.lstrip("/")
    return CGROUPS / memberships[-1][2].lstrip("/")


@contextmanager
def cpu_quota() -> Iterator[list[str]]:
    """Each runner starts in a new cgroup below the driver's, which is removed afterwards."""
    quota = round(QUOTA_SHARE * usable_cpus() * QUOTA_PERIOD_MICROSECONDS)
    with ExitStack() as stack:
        try:
            group = own_cpu_cgroup() / f"tine-bench-{os.getpid()}"
            group.mkdir()
            stack.callback(group.rmdir)
            if (group / "cpu.max").exists():
                (group / "cpu.max").write_text(f"{quota} {QUOTA_PERIOD_MICROSECONDS}")
            else:
                (group / "cpu.cfs_period_us").write_text(str(QUOTA_PERIOD_MICROSECONDS))
                (group / "cpu.cfs_quota_us").write_text(str(quota))
        except OSError as error:
            raise Unavailable(f"it needs a cgroup with a CPU quota: {error}") from error
        yield ["sh", "-c", 'echo $$ >"$0" && exec "$@"', str(group / "cgroup.procs")]
