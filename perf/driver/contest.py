"""Runs a row's entrants in turn, round by round, and checks each result."""

import re
import shutil
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

from .model import Contest, Entrant, Entry, Row, Sample, Sweep
from .peers import PEERS
from .runner import Runner, RunnerError
from .surroundings import Unavailable

OVERSUBSCRIBED_THREADS = (8, 64, 256)
HANG_SECONDS = 60  # The limit for tine and the serial runner, which are never left out.
# An entrant whose samples have taken this long in all sits out the rounds after the third.
ALLOWANCE_SECONDS = 1.5
FEWEST_ROUNDS = 3
CLOSE_RACE_FACTOR = 3
# An entrant that takes this many times tine's time sits out the extra rounds of a close race.
CLEAR_LEAD = 1.5


def thread_counts(row: Row, cpus: int) -> list[int]:
    match row.sweep:
        case Sweep.UP_TO_CPUS:
            return sorted({cpus, *(2**power for power in range(cpus.bit_length()))})
        case Sweep.BEYOND_CPUS:
            return sorted({cpus, *OVERSUBSCRIBED_THREADS})
        case Sweep.ALL_CPUS:
            return [cpus]


def has_entrants(row: Row, peers: set[str]) -> bool:
    return any(entrant.peer in peers for entrant in row.entrants)


def is_far_behind(contest: Contest, label: str) -> bool:
    ratio = contest.ratio(label, contest.subject)
    return ratio is not None and ratio.value > CLEAR_LEAD


@dataclass
class Referee:
    build: Path
    peers: set[str]
    rounds: int
    time_limit: float
    smoke: bool
    jdk25: Path
    versions: dict[str, str] = field(default_factory=dict)
    _serial_results: dict[tuple[str, int], int] = field(default_factory=dict)

    def hold(self, row: Row, threads: int) -> Contest:
        entries = {one.label: Entry(one) for one in row.entrants if one.peer in self.peers}
        contest = Contest(row, threads, entries, judged=not self.smoke)
        with ExitStack() as stack:
            try:
                launcher = stack.enter_context(row.surroundings())
            except Unavailable as reason:
                for entry in entries.values():
                    entry.absence = f"not run: {reason}"
                return contest
            lanes = [stack.enter_context(closing(Lane(self, row, threads, entry, launcher)))
                     for entry in entries.values()]
            rounds = self.rounds * (CLOSE_RACE_FACTOR if row.is_close and not self.smoke else 1)
            for number in range(min(rounds, row.most_rounds or rounds)):
                if number == self.rounds:
                    lanes = [lane for lane in lanes if not is_far_behind(contest, lane.label)]
                # The order rotates, so that no entrant always runs first.
                first = number % len(lanes)
                for lane in lanes[first:] + lanes[:first]:
                    lane.take_turn()
                print(".", end="", flush=True)
        return contest

    def size_of(self, row: Row, entrant: Entrant) -> int:
        return row.smoke_size if self.smoke else entrant.size or row.size

    def program_of(self, entrant: Entrant) -> Path:
        return self.build / "perf" / (entrant.program or PEERS[entrant.peer].program)

    def command(self, entrant: Entrant, work: str, size: int, threads: int) -> list[str]:
        newest_java = shutil.which(self.jdk25 / "bin/java") or "java"
        return [part.format(program=self.program_of(entrant), work=work, size=size,
                            threads=threads, jdk25=self.jdk25, newest_java=newest_java)
                for part in PEERS[entrant.peer].command]

    def can_start(self, entrant: Entrant) -> bool:
        launcher = self.command(entrant, "", 0, 0)[0]
        return self.program_of(entrant).exists() and shutil.which(launcher) is not None

    def expected_result(self, row: Row, size: int) -> int:
        if row.result is not None:
            return row.result
        if row.reference is None:
            return size * (size - 1) // 2
        key = (row.reference, size)
        if key not in self._serial_results:
            with closing(Runner(self.command(Entrant("serial", "serial"), *key, 1))) as runner:
                runner.await_ready()
                self._serial_results[key], _ = runner.sample(HANG_SECONDS)
        return self._serial_results[key]


class Lane:
    """One entrant's runner, through the rounds of one contest."""

    def __init__(self, referee: Referee, row: Row, threads: int, entry: Entry,
                 launcher: list[str]) -> None:
        self.label = entry.entrant.label
        self._launcher = launcher
        self._referee = referee
        self._row = row
        self._entry = entry
        self._entrant = entry.entrant
        self._peer = PEERS[self._entrant.peer]
        self._threads = self._entrant.threads or threads
        self._size = referee.size_of(row, self._entrant)
        self._expected = referee.expected_result(row, self._size)
        self._is_rival = self._entrant.peer not in ("tine", "serial", "service", "gateway")
        self._runner: Runner | None = None
        self._seconds_used = 0.0
        if not referee.can_start(self._entrant):
            entry.absence = f"not built: it needs {self._peer.needs}"
            entry.failed = not self._is_rival

    def take_turn(self) -> None:
        entry = self._entry
        is_spent = len(entry.samples) >= FEWEST_ROUNDS and self._seconds_used > ALLOWANCE_SECONDS
        if entry.absence or (is_spent and self._entrant.peer not in ("tine", "service")):
            return
        try:
            runner = self._runner or self._start()
            runner.resume()
            start = time.monotonic()
            entry.samples.append(self._checked_sample(runner))
            self._seconds_used += time.monotonic() - start
            runner.pause()
        except (OSError, RunnerError) as error:
            is_too_slow = isinstance(error, TimeoutError) and self._is_rival
            # A peer that once finished in time has not shown that it needs the whole limit.
            if is_too_slow and not entry.samples:
                entry.exceeded_seconds = self._referee.time_limit
            entry.failed = not is_too_slow
            entry.absence = f"FAILED: {error}" if entry.failed else str(error)
            if entry.failed:
                entry.samples.clear()
        if entry.absence or self._row.fresh:
            self.close()

    def close(self) -> None:
        if self._runner:
            self._runner.close()
            self._runner = None

    def _start(self) -> Runner:
        work = self._entrant.work or self._row.work
        command = self._referee.command(self._entrant, work, self._size, self._threads)
        runner = self._runner = Runner(self._launcher + command)
        version = self._referee.versions[self._entrant.peer] = runner.await_ready()
        if not re.fullmatch(self._peer.version, version):
            raise RunnerError(f"it is {version}, and needs {self._peer.needs}")
        if self._row.warm and not self._referee.smoke:
            end = time.monotonic() + self._peer.warm_up_seconds
            taken = 0
            while taken < self._peer.warm_up_samples or time.monotonic() < end:
                self._checked_sample(runner)
                taken += 1
        return runner

    def _checked_sample(self, runner: Runner) -> Sample:
        result, sample = runner.sample(self._referee.time_limit if self._is_rival else HANG_SECONDS)
        if result != self._expected:
            raise RunnerError(f"the result is {result}, and should be {self._expected}")
        return sample
