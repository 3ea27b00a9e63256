#!/usr/bin/env python3
"""Runs tine beside its peers, checks every result, and reports against the targets."""

import argparse
import signal
import sys
import time
from pathlib import Path

from driver import chart, machine, report
from driver.contest import Referee, has_entrants, thread_counts
from driver.model import Contest, Row
from driver.peers import PEERS
from driver.rows import GROUPS, ROWS


def positive(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def thread_list(text: str) -> list[int]:
    return sorted({positive(part) for part in text.split(",")})


def peer_list(text: str) -> set[str]:
    names = {part.strip().lower() for part in text.split(",")}
    if unknown := sorted(names - PEERS.keys()):
        raise argparse.ArgumentTypeError(f"{unknown[0]!r} is none of: {', '.join(PEERS)}")
    return names


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("filters", nargs="*", metavar="FILTER",
        help=f"a row's name, a group's ({', '.join(GROUPS)}), or else part of some rows' names")
    add("--skip", action="append", default=[], metavar="FILTER", help="leave these rows out")
    add("--build", type=Path, default=Path("build/bench"), help="the CMake build directory")
    add("--output", type=Path, help="where the reports go (default: BUILD/results)")
    add("--jdk", type=Path, default=Path(__file__).resolve().parents[1] / "build/jdk-25",
        metavar="DIR", help="the JDK of the Java peers (default: the one that ./dev installs)")
    add("--peers", type=peer_list, default=set(PEERS), help=f"some of {','.join(PEERS)}")
    add("--threads", type=thread_list, help="such as 1,2 (default: 1, 2, 4, ... usable CPUs)")
    add("--rounds", type=positive, default=5, help="samples of each peer (default: 5)")
    add("--time-limit", type=positive, default=5, metavar="SECONDS",
        help="for one sample of a peer (default: 5)")
    add("--smoke", action="store_true", help="small sizes: checks results and judges no target")
    add("--list", action="store_true", help="name the rows and stop")
    return parser


def row_names() -> str:
    width = max(len(row.name) for row in ROWS)
    return "\n".join(f"  {row.name:{width}}  {row.title}" for row in ROWS)


def names_matching(filters: list[str], parser: argparse.ArgumentParser) -> set[str]:
    chosen: set[str] = set()
    for typed in filters:
        text = typed.strip().lower()
        matches = set(GROUPS.get(text) or (row.name for row in ROWS if text in row.name))
        if not matches:
            parser.exit(2, f"no row matches {typed!r}. The rows are:\n{row_names()}\n")
        chosen |= {text} if text in matches else matches
    return chosen


def select_rows(filters: list[str], skips: list[str], parser: argparse.ArgumentParser) -> list[Row]:
    chosen = names_matching(filters, parser) or {row.name for row in ROWS if not row.on_request}
    chosen -= names_matching(skips, parser)
    return [row for row in ROWS if row.name in chosen]


def main() -> int:
    parser = make_parser()
    options = parser.parse_intermixed_args()
    if options.list:
        print(row_names())
        return 0
    rows = select_rows(options.filters, options.skip, parser)
    if not PEERS["serial"].is_built(options.build):
        parser.exit(2, f"{options.build} holds no runners: build them with ./dev bench\n")
    cpus = machine.usable_cpus()
    plan = [(row, threads) for row in rows if has_entrants(row, options.peers)
            for threads in options.threads or thread_counts(row, cpus)]
    if not plan:
        parser.exit(2, "none of the chosen peers takes part in the chosen rows\n")

    referee = Referee(options.build, options.peers, options.rounds, options.time_limit,
                      options.smoke, options.jdk)
    output: Path = options.output or options.build / "results"
    output.mkdir(parents=True, exist_ok=True)
    contests: list[Contest] = []
    start = time.monotonic()
    try:
        for number, (row, threads) in enumerate(plan, 1):
            print(f"[{number}/{len(plan)}, {time.monotonic() - start:.0f} s] {row.name}, "
                  f"threads: {threads} ", end="", flush=True)
            contests.append(referee.hold(row, threads))
            print("\n" + report.as_text(contests[-1]), flush=True)
    except KeyboardInterrupt:
        print("\ninterrupted: reporting the rows that finished")

    facts = machine.describe() | referee.versions | {"Run": f"{time.monotonic() - start:.0f} s"}
    if options.smoke:
        facts["Sizes"] = "A smoke run: far smaller than the titles say."
    caption = f"{facts['CPU']}. {facts.get('Sizes', '')}"
    (output / "results.json").write_text(report.as_json(contests, facts), encoding="utf-8")
    (output / "results.md").write_text(report.as_markdown(contests, facts), encoding="utf-8")
    (output / "results.svg").write_text(chart.as_svg(contests, caption), encoding="utf-8")
    print(f"\n{report.summary(contests)}\nwrote results.json, .md and .svg in {output}")
    failed = any(entry.failed for contest in contests for entry in contest.entries.values())
    return int(failed or len(contests) < len(plan))


if __name__ == "__main__":
    # As an interrupt, so that paused runners are ended too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())
