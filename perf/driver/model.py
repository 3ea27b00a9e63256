"""What is measured, and what comes of it."""

from __future__ import annotations

import statistics
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol

from .surroundings import Surroundings, idle_machine

Sample = dict[str, float]


@dataclass(frozen=True)
class Entrant:
    """One competitor in a row. What it leaves unset is the row's."""

    label: str
    peer: str
    work: str | None = None
    size: int | None = None
    threads: int | None = None
    program: str | None = None  # In place of the peer's usual one.


def field_of(*peers: str) -> tuple[Entrant, ...]:
    return tuple(Entrant(peer, peer) for peer in peers)


class Sweep(Enum):
    UP_TO_CPUS = auto()
    ALL_CPUS = auto()
    BEYOND_CPUS = auto()


@dataclass(frozen=True)
class Verdict:
    goal: str
    found: str
    met: bool


class Target(Protocol):
    def judge(self, contest: Contest) -> Verdict | None:
        """None if the target does not apply, or an entrant that it needs did not run."""


@dataclass(frozen=True)
class Row:
    """A line of the report. Ratios are to its first entrant."""

    name: str
    title: str
    work: str
    size: int
    smoke_size: int
    entrants: tuple[Entrant, ...]
    targets: tuple[Target, ...] = ()
    metrics: tuple[str, ...] = ("seconds", "cpu_seconds")
    # The serial runner's work that gives the expected result. With none, task i yields i.
    reference: str | None = None
    result: int | None = None  # In place of either, at every size.
    sweep: Sweep = Sweep.UP_TO_CPUS
    fresh: bool = False  # Whether each sample has a process of its own.
    warm: bool = True
    most_rounds: int | None = None
    is_close: bool = False  # Whether its peers are so near each other that it needs more rounds.
    on_request: bool = False  # Whether it runs only when a filter matches it.
    charted: bool = False
    surroundings: Surroundings = idle_machine
    note: str = ""


@dataclass
class Entry:
    """An entrant's samples, one for each round."""

    entrant: Entrant
    samples: list[Sample] = field(default_factory=list)
    absence: str = ""  # Why it has no samples.
    failed: bool = False
    exceeded_seconds: float | None = None

    def values(self, metric: str) -> list[float]:
        return [sample[metric] for sample in self.samples if metric in sample]


@dataclass(frozen=True)
class Ratio:
    value: float
    is_floor: bool = False  # The slower side was stopped at the time limit.

    def __str__(self) -> str:
        digits = 2 if self.value < 10 else 1 if self.value < 100 else 0
        return f"{'over ' if self.is_floor else ''}{self.value:.{digits}f}×"


@dataclass
class Contest:
    """A row at one thread count."""

    row: Row
    threads: int
    entries: dict[str, Entry]
    judged: bool

    @property
    def subject(self) -> str:
        return self.row.entrants[0].label

    def values(self, label: str, metric: str) -> list[float]:
        return self.entries[label].values(metric) if label in self.entries else []

    def ratio(self, above: str, below: str, metric: str = "seconds") -> Ratio | None:
        """The median of each round's own ratio, so that drift in the machine's speed cancels."""
        divisors = self.values(below, metric)
        if above not in self.entries or not divisors or 0 in divisors:
            return None
        if (limit := self.entries[above].exceeded_seconds) and metric == "seconds":
            return Ratio(limit / statistics.median(divisors), is_floor=True)
        ratios = [top / bottom for top, bottom in zip(self.values(above, metric), divisors)]
        return Ratio(statistics.median(ratios)) if ratios else None

    def verdicts(self) -> list[Verdict]:
        judgements = (target.judge(self) for target in self.row.targets if self.judged)
        return [verdict for verdict in judgements if verdict]
