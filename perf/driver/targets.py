"""The kinds of target that a row can have."""

import statistics
from dataclasses import dataclass

from .model import Contest, Target, Verdict
from .units import show, title_of

NOISE = 1.05


@dataclass(frozen=True)
class Faster:
    than: str
    factor: float
    subject: str = "tine"

    def judge(self, contest: Contest) -> Verdict | None:
        ratio = contest.ratio(self.than, self.subject)
        margin = "" if self.factor == 1 else f" {self.factor:g}×"
        goal = f"{self.subject}{margin} faster than {self.than}"
        return Verdict(goal, str(ratio), ratio.value >= self.factor) if ratio else None


@dataclass(frozen=True)
class Within:
    factor: float
    of: str
    metric: str = "seconds"
    only_at_threads: int | None = None

    def judge(self, contest: Contest) -> Verdict | None:
        ratio = contest.ratio(contest.subject, self.of, self.metric)
        if not ratio or self.only_at_threads not in (None, contest.threads):
            return None
        goal = f"{title_of(self.metric)} at most {self.factor:.3g}× that of {self.of}"
        return Verdict(goal, str(ratio), ratio.value <= self.factor)


@dataclass(frozen=True)
class BeatsEveryPeer:
    goal: str
    least_ratio: float
    among: tuple[str, ...] | None = None  # The peers that count, if not all.

    def judge(self, contest: Contest) -> Verdict | None:
        ratios = {label: ratio for label, entry in contest.entries.items()
                  if entry.entrant.peer not in ("tine", "serial")
                  and (self.among is None or entry.entrant.peer in self.among)
                  and (ratio := contest.ratio(label, contest.subject))}
        if not ratios:
            return None
        best = min(ratios, key=lambda label: ratios[label].value)
        met = ratios[best].value >= self.least_ratio
        return Verdict(self.goal, f"{ratios[best]} ({best})", met)


AHEAD_OF_EVERY_PEER = BeatsEveryPeer("ahead of every peer", 1.0)
BEHIND_NO_PEER = BeatsEveryPeer("behind no peer, allowing 5%", 1 / NOISE)


@dataclass(frozen=True)
class AtMost:
    """Holds the median to a limit, or with `always`, every sample."""

    metric: str
    limit: float
    per_thread: bool = False
    always: bool = False

    def judge(self, contest: Contest) -> Verdict | None:
        if not (values := contest.values(contest.subject, self.metric)):
            return None
        found = max(values) if self.always else statistics.median(values)
        limit = self.limit * (contest.threads if self.per_thread else 1)
        goal = f"{title_of(self.metric)} at most {show(self.metric, limit)}"
        return Verdict(goal, show(self.metric, found), found <= limit)


@dataclass(frozen=True)
class Either:
    first: Target
    second: Target

    def judge(self, contest: Contest) -> Verdict | None:
        verdicts = [verdict for target in (self.first, self.second)
                    if (verdict := target.judge(contest))]
        if not verdicts:
            return None
        return Verdict(", or ".join(verdict.goal for verdict in verdicts),
                       ", ".join(verdict.found for verdict in verdicts),
                       any(verdict.met for verdict in verdicts))


@dataclass(frozen=True)
class AtLeast:
    metric: str
    limit: float

    def judge(self, contest: Contest) -> Verdict | None:
        if not (values := contest.values(contest.subject, self.metric)):
            return None
        found = statistics.median(values)
        goal = f"{title_of(self.metric)} at least {show(self.metric, self.limit)}"
        return Verdict(goal, show(self.metric, found), found >= self.limit)


@dataclass(frozen=True)
class NearTheBest:
    """For a metric of which more is better."""

    metric: str
    share: float

    def judge(self, contest: Contest) -> Verdict | None:
        ratios = [ratio.value for label in contest.entries
                  if (ratio := contest.ratio(contest.subject, label, self.metric))]
        goal = f"{title_of(self.metric)} at least {self.share:.0%} of the best"
        return Verdict(goal, f"{min(ratios):.0%}", min(ratios) >= self.share) if ratios else None
