"""One runner process. It is paused except while it takes a sample, so that it cannot spin."""

import ctypes
import os
import select
import signal
import subprocess
import time
from pathlib import Path

from .model import Sample

SET_UP_SECONDS = 60
SETTLE_SECONDS = 0.005  # Resuming wakes every thread once.
# Settings in the caller's environment would override the thread counts under test.
TUNING_PREFIXES = ("TINE_", "OMP_", "GOMP_", "KMP_", "RAYON_")
LIBC = ctypes.CDLL(None)


class RunnerError(Exception):
    pass


class Runner:
    def __init__(self, command: list[str]) -> None:
        environment = {name: value for name, value in os.environ.items()
                       if not name.startswith(TUNING_PREFIXES)}
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                         env=environment, bufsize=0)

    def await_ready(self) -> str:
        """Returns the peer's version."""
        return self._read_line(SET_UP_SECONDS).removeprefix("ready ")

    def sample(self, time_limit: float) -> tuple[int, Sample]:
        """Returns the work's result and the metrics."""
        assert self._process.stdin
        cpu_before = self._cpu_seconds()
        self._process.stdin.write(b"\n")
        fields = dict(pair.split("=") for pair in self._read_line(time_limit).split())
        check = int(fields.pop("check"))
        metrics = {name: float(text) for name, text in fields.items()}
        if "untimed_cpu_seconds" in metrics:
            timed = self._cpu_seconds() - cpu_before - metrics.pop("untimed_cpu_seconds")
            metrics["cpu_seconds"] = timed / metrics.pop("runs")
        return check, metrics | {"peak_bytes": self._peak_resident_bytes()}

    def pause(self) -> None:
        self._process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self._process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def resume(self) -> None:
        self._process.send_signal(signal.SIGCONT)
        time.sleep(SETTLE_SECONDS)

    def close(self) -> None:
        with self._process:
            self._process.kill()

    def _read_line(self, time_limit: float) -> str:
        assert self._process.stdout
        if not select.select([self._process.stdout], [], [], time_limit)[0]:
            raise TimeoutError(f"stopped at the time limit of {time_limit:g} s")
        if not (line := self._process.stdout.readline()):
            raise RunnerError(f"the runner ended with status {self._process.wait()}")
        return line.decode().strip()

    def _cpu_seconds(self) -> float:
        clock = ctypes.c_int()
        if error := LIBC.clock_getcpuclockid(self._process.pid, ctypes.byref(clock)):
            raise OSError(error, os.strerror(error))
        return time.clock_gettime(clock.value)

    def _peak_resident_bytes(self) -> float:
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return float(status.partition("VmHWM:")[2].split()[0]) * 1024
