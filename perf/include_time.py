"""Times the compiling of `#include <tine/tine.hpp>`, beside the headers of release 0.1.0.

Fails if it takes more than a quarter longer. The compiler is $CXX, or else c++.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FIRST_RELEASE = "55f747d"
LARGEST_RATIO = 1.25


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_to_compile(tree: Path, standard: int) -> float:
    before = children_cpu_seconds()
    subprocess.run([os.environ.get("CXX", "c++"), f"-std=c++{standard}", f"-I{tree}/include", "-c",
                    "-o", os.devnull, "-xc++", "-"], input=b"#include <tine/tine.hpp>\n", check=True)
    return children_cpu_seconds() - before


def with_spread(times: tuple[float, ...]) -> str:
    return f"{statistics.median(times):.2f} s ({min(times):.2f} to {max(times):.2f})"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9, choices=range(1, 101), metavar="1..100")
    rounds: int = parser.parse_args().rounds
    ratios: list[float] = []
    with tempfile.TemporaryDirectory() as old_tree:
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", FIRST_RELEASE, "include"])
        subprocess.run(["tar", "-x", "-C", old_tree], input=archive, check=True)
        for standard in (17, 20):
            now, old = zip(*((seconds_to_compile(ROOT, standard),
                              seconds_to_compile(Path(old_tree), standard)) for _ in range(rounds)))
            ratios.append(statistics.median(now) / statistics.median(old))
            print(f"C++{standard}: {with_spread(now)}; 0.1.0: {with_spread(old)}; "
                  f"ratio {ratios[-1]:.2f}")
    return 0 if max(ratios) <= LARGEST_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
