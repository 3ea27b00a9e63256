"""Results as text, Markdown and JSON."""

import json
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import groupby

from .model import Contest, Verdict
from .units import show, title_of


def figure(contest: Contest, label: str, metric: str) -> str:
    """The median, the range of the samples, and the ratio to the row's first entrant."""
    text = ""
    if values := contest.values(label, metric):
        text = show(metric, statistics.median(values))
        if min(values) != max(values):
            text += f" ({show(metric, min(values))} to {show(metric, max(values))})"
    ratio = contest.ratio(label, contest.subject, metric)
    return f"{text} = {ratio}".strip() if ratio and label != contest.subject else text


def outcome(verdict: Verdict) -> str:
    return "met" if verdict.met else "MISSED"


def as_text(contest: Contest) -> str:
    lines = []
    for label, entry in contest.entries.items():
        parts = [f"{title_of(metric)} {text}" for metric in contest.row.metrics
                 if (text := figure(contest, label, metric))]
        lines.append(f"  {label:17}{'; '.join(filter(None, [*parts, entry.absence]))}")
    lines += [f"  {outcome(one):7}{one.goal}: {one.found}" for one in contest.verdicts()]
    return "\n".join(lines)


def summary(contests: Sequence[Contest]) -> str:
    judged = [(contest, verdict) for contest in contests for verdict in contest.verdicts()]
    problems = [(contest, f"MISSED {verdict.goal}: {verdict.found}")
                for contest, verdict in judged if not verdict.met]
    headline = f"{len(judged) - len(problems)} of {len(judged)} targets met"
    problems += [(contest, f"{label} {entry.absence}")
                 for contest in contests
                 for label, entry in contest.entries.items() if entry.failed]
    return "\n".join([headline, *(f"- {contest.row.name} at {contest.threads}: {problem}"
                                  for contest, problem in problems)])


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def ratio_table(contests: Sequence[Contest]) -> str:
    races = [one for one in contests if one.row.charted and one.values("tine", "seconds")]
    labels = dict.fromkeys(label for race in races for label in race.entries)
    peers = [label for label in labels if label != "tine"]
    return table(["Work", "Threads", "tine", "tine's CPU time", *peers], (
        [race.row.title, race.threads, figure(race, "tine", "seconds"),
         show("seconds", statistics.median(race.values("tine", "cpu_seconds"))),
         *(race.ratio(peer, "tine") or "" for peer in peers)] for race in races))


def row_section(contests: Sequence[Contest]) -> list[str]:
    row = contests[0].row
    figures = table(["Threads", "Entrant", *map(title_of, row.metrics), "Samples"], (
        [contest.threads, label, *(figure(contest, label, metric) for metric in row.metrics),
         f"{len(entry.samples)}; {entry.absence}" if entry.absence else len(entry.samples)]
        for contest in contests for label, entry in contest.entries.items()))
    return [f"### `{row.name}`: {row.title}", row.note, figures]


def as_markdown(contests: Sequence[Contest], facts: dict[str, str]) -> str:
    verdicts = table(["Row", "Threads", "Target", "Found", "Outcome"], (
        [contest.row.name, contest.threads, verdict.goal, verdict.found, outcome(verdict)]
        for contest in contests for verdict in contest.verdicts()))
    parts = [
        "# Benchmark results", summary(contests), table(["Setting", "Value"], facts.items()),
        "## Ratios", "Each peer's time divided by tine's: above 1, tine is faster.",
        ratio_table(contests), "## Targets", verdicts,
        "## Figures", "Median (least to most) = ratio to the row's first entrant.",
    ]
    for _, of_one_row in groupby(contests, key=lambda contest: contest.row.name):
        parts += row_section(list(of_one_row))
    return "\n\n".join(filter(None, parts)) + "\n"


def as_json(contests: Sequence[Contest], facts: dict[str, str]) -> str:
    results = [{
        "row": contest.row.name, "title": contest.row.title, "threads": contest.threads,
        "entries": [asdict(entry) for entry in contest.entries.values()],
        "verdicts": [asdict(verdict) for verdict in contest.verdicts()],
    } for contest in contests]
    return json.dumps({"facts": facts, "results": results}, indent=1, ensure_ascii=False) + "\n"
