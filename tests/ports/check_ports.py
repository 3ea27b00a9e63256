"""Compares the ported programs with what their Java originals printed. Needs no Java."""

import argparse
import difflib
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
TIMEOUT_SECONDS = 120


def programs() -> list[str]:
    """The names of the Java classes."""
    return sorted(source.stem for source in HERE.glob("java/*.java"))


def recording_of(program: str) -> Path:
    return HERE / "expected" / (re.sub(r"(?<=.)(?=[A-Z])", "_", program).lower() + ".txt")


def output_of(launcher: list[str], program: str) -> str:
    """Exits if the program fails or hangs."""
    try:
        return subprocess.check_output([*launcher, program], text=True, timeout=TIMEOUT_SECONDS)
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as failure:
        sys.exit(f"ports: {failure}")


def agrees(side: str, launcher: list[str]) -> bool:
    """Whether each program prints its recording. Shows the lines that differ."""
    names = programs()
    matches = 0
    for program in names:
        recording = recording_of(program)
        if not recording.is_file():
            sys.exit(f"ports: {program} has no recording; run ./dev jdk-diff --record")
        expected = recording.read_text("utf-8").splitlines(keepends=True)
        printed = output_of(launcher, program).splitlines(keepends=True)
        sys.stdout.writelines(difflib.unified_diff(expected, printed, recording.name, side))
        matches += printed == expected
    print(f"{side}: {matches} of {len(names)} ported programs match the recording")
    return matches == len(names)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executable", help="the built java_ports")
    sys.exit(0 if agrees("tine", [parser.parse_args().executable]) else 1)
