"""The runner for the example servers: each sample starts one on loopback and loads it with wrk."""

import argparse
import ctypes
import json
import os
import platform
import re
import signal
import struct
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

Sample = dict[str, float]

PAGE = "a profile, some orders"
ANSWERS = {"tiny": "hello", "heavy": "14200", "blocking": "slept", "noisy": PAGE, "quiet": PAGE}
BACK_ENDS = Path(__file__).parents[2] / "docs/examples/gateway/back_ends.py"
LONGEST_LIFE_SECONDS = 50
# Each program's last line has what it took on, and then the parts of that which it dealt with.
COUNTS = re.compile(r"received (\d+), refused (\d+), finished (\d+)|accepted (\d+), answered (\d+)")


@dataclass(frozen=True)
class Report:
    """What load.lua prints."""

    answered: int
    refused: int
    wrong: int
    broken: int
    seconds: float
    p50_seconds: float
    p99_seconds: float

    @property
    def rate(self) -> float:
        return round(self.answered / self.seconds)


def ask_for_a_short_slice() -> None:
    """For wrk, or its own waits for a CPU would count as the server's latency."""
    if sched_setattr := {"x86_64": 314, "aarch64": 274}.get(platform.machine()):
        attributes = struct.pack("IIQiIQQQ", 48, os.SCHED_OTHER, 0, os.nice(0), 0, 100_000, 0, 0)
        ctypes.CDLL(None).syscall(sched_setattr, 0, attributes, 0)


class Load:
    """One wrk, which stops by itself."""

    def __init__(self, url: str, route: str, connections: int, seconds: int, first_pause_ms: int,
                 pause_ms: int) -> None:
        self._first_pause_seconds = first_pause_ms / 1000
        self._process = subprocess.Popen(
            ["wrk", "--threads=1", f"--connections={connections}", f"--duration={seconds}",
             "--timeout=10", f"--script={Path(__file__).with_name('load.lua')}", f"{url}/{route}",
             "--", ANSWERS[route], *map(str, (connections, first_pause_ms, pause_ms))],
            stdout=subprocess.PIPE, text=True, preexec_fn=ask_for_a_short_slice)

    def finish(self, may_be_turned_away: bool = False) -> Report:
        output, _ = self._process.communicate()
        report = Report(**json.loads(output.splitlines()[-1]))
        is_turned_away = report.refused or report.broken
        if report.wrong or not report.answered or (is_turned_away and not may_be_turned_away):
            raise SystemExit(f"the server answered wrongly: {report}")
        return replace(report, seconds=report.seconds - self._first_pause_seconds)


class Server:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdout
        self._process = process
        self._url = process.stdout.readline().split()[-1]

    def load(self, route: str, connections: int, seconds: int, first_pause_ms: int = 0,
             pause_ms: int = 0) -> Load:
        return Load(self._url, route, connections, seconds, first_pause_ms, pause_ms)

    def resident_bytes(self) -> int:
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.partition("VmRSS:")[2].split()[0]) * 1024

    def stop(self) -> int:
        """Sends SIGTERM, and returns how many requests were accepted and never finished."""
        self._process.terminate()
        counts = COUNTS.match(self._process.communicate()[0])
        if self._process.returncode or not counts:
            raise SystemExit(f"the server ended with status {self._process.returncode}")
        taken_on, *dealt_with = (int(count) for count in counts.groups() if count)
        return taken_on - sum(dealt_with)


@contextmanager
def started(*command: str) -> Iterator[subprocess.Popen[str]]:
    # The alarm outlives exec, and ends the program even if this process is killed.
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True,
                          preexec_fn=lambda: signal.alarm(LONGEST_LIFE_SECONDS)) as made:
        try:
            yield made
        finally:
            made.kill()


@contextmanager
def running(program: str, backend: str, settings: list[str]) -> Iterator[Server]:
    with ExitStack() as programs:
        flags = [f"--backend={backend}"]
        if backend == "gateway":
            back_ends = programs.enter_context(
                started(sys.executable, str(BACK_ENDS), "--profiles_port=0", "--orders_port=0"))
            assert back_ends.stdout
            flags = back_ends.stdout.readline().split()
        yield Server(programs.enter_context(started("env", *settings, program, "--port=0", *flags)))


def tiny_figures(tiny: Report) -> Sample:
    return {"tiny_p50_seconds": tiny.p50_seconds, "tiny_p99_seconds": tiny.p99_seconds,
            "tiny_per_second": tiny.rate}


def mixed(server: Server, seconds: int, cpus: int) -> Sample:
    # The tiny clients pause, or the faster a server answered them the less CPU it would have left.
    # All connect before any asks, because the shared pool under load accepts a few a second.
    loads = [server.load(route, connections, seconds, first_pause_ms=200, pause_ms=pause_ms)
             for route, connections, pause_ms
             in [("heavy", min(8 * cpus, 64), 0), ("blocking", 64, 0), ("tiny", 4, 4)]]
    heavy, blocking, tiny = (load.finish() for load in loads)
    return tiny_figures(tiny) | {"heavy_per_second": heavy.rate, "unfinished": server.stop(),
                                 "blocking_per_second": blocking.rate}


def tiny_alone(server: Server, seconds: int, cpus: int) -> Sample:
    tiny = server.load("tiny", 16 * cpus, seconds).finish()
    return tiny_figures(tiny) | {"unfinished": server.stop()}


def overload(server: Server, seconds: int, cpus: int) -> Sample:
    capacity = server.load("heavy", min(4 * cpus, 64), 1).finish().rate
    # A refused client asks again after the pause. About 100 others are waiting in the server.
    pause_ms = 100
    connections = round(10.5 * capacity * pause_ms / 1000) + 100
    flood = server.load("heavy", connections, seconds, pause_ms=pause_ms)
    time.sleep(1)
    early = server.resident_bytes()
    time.sleep(seconds - 1.2)
    growth = server.resident_bytes() - early
    unfinished = server.stop()  # While the queue is still full.
    heavy = flood.finish(may_be_turned_away=True)
    offered = heavy.answered + heavy.refused
    return {"times_capacity": round(offered / heavy.seconds / capacity, 1),
            "refused_share": heavy.refused / offered, "capacity_share": heavy.rate / capacity,
            "resident_bytes": early, "growth_bytes": growth, "unfinished": unfinished}


def tenants(server: Server, seconds: int, _cpus: int, watched: str = "quiet") -> Sample:
    """Watches one tenant alone, and then while `noisy` asks for twice the gateway's capacity."""
    def watch() -> Report:
        return server.load(watched, 4, seconds, pause_ms=10).finish(watched == "noisy")

    unloaded = watch()
    capacity = server.load("noisy", 48, 2).finish().rate
    # A refused client asks again after the pause. About 80 others are waiting in the gateway.
    pause_ms = 100
    flood = server.load("noisy", round(2.1 * capacity * pause_ms / 1000) + 80, seconds + 3,
                        pause_ms=pause_ms)
    time.sleep(2)
    early = server.resident_bytes()
    loaded = watch()
    growth = server.resident_bytes() - early
    unfinished = server.stop()  # While the backlog is still full.
    noisy = flood.finish(may_be_turned_away=True)
    return {"times_capacity": round((noisy.answered + noisy.refused) / (seconds + 2) / capacity, 1),
            "capacity_per_second": capacity, "unloaded_p99_seconds": unloaded.p99_seconds,
            "loaded_p99_seconds": loaded.p99_seconds,
            "p99_times_unloaded": round(loaded.p99_seconds / unloaded.p99_seconds, 2),
            "resident_bytes": early, "growth_bytes": growth, "unfinished": unfinished}


SCENES: dict[str, Callable[[Server, int, int], Sample]] = {
    "mixed": mixed, "tiny": tiny_alone, "overload": overload, "tenants": tenants,
    "one_tenant": partial(tenants, watched="noisy")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server", help="the server program")
    parser.add_argument("work", help=f"{'|'.join(SCENES)}:BACKEND[:VARIABLE=VALUE]...")
    parser.add_argument("seconds", type=int)
    parser.add_argument("cpus", type=int)
    options = parser.parse_args()
    scene, backend, *settings = options.work.split(":")
    usage = subprocess.run(["wrk", "--version"], capture_output=True, text=True, check=False)
    print("ready", *usage.stdout.split()[:2], flush=True)
    for _ in sys.stdin:
        with running(options.server, backend, settings) as server:
            sample = SCENES[scene](server, options.seconds, options.cpus)
        # The result is the number of requests that the server accepted and never finished.
        print(f"check={sample.pop('unfinished')}",
              *(f"{name}={value}" for name, value in sample.items()), flush=True)


if __name__ == "__main__":
    main()
