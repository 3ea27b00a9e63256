"""Runs the Java scenarios on JDK 25, and compares them with their recording and with tine."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from check_tine import tine_agrees
from observations import HERE, Observations, agree, observe, read_recording, write_recording

OWN_JDK = HERE.parents[1] / "build/jdk-25"  # ./dev installs it.

# The fixed processor count makes the output the same on every machine; the rest starts faster.
JVM_OPTIONS = ["-XX:ActiveProcessorCount=4", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]


def version_of(jdk: Path) -> str:
    """Exits unless `jdk` is a JDK 25."""
    javac = jdk / "bin/javac"
    if not javac.is_file():
        sys.exit(f"jdk-diff: {jdk} is not a JDK: it has no bin/javac")
    said = subprocess.run([javac, "-version"], capture_output=True, text=True, check=True)
    version = re.search(r"javac (25\b[.0-9]*)", said.stdout)
    if not version:
        sys.exit(f"jdk-diff: {jdk} is not JDK 25: it has {(said.stdout or said.stderr).strip()}")
    return version[1]


def record(observed: Observations, version: str) -> None:
    for name, lines in observed.items():
        labels = [line.partition(": ")[0] for line in lines]
        if not labels or "FAILED" in labels or len(set(labels)) < len(labels):
            problem = f"jdk-diff: {name} fails, prints nothing or repeats a label:"
            sys.exit("\n  ".join([problem, *lines]))
    write_recording(observed, version)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev jdk-diff", description=__doc__)
    parser.add_argument("--program", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--jdk", type=Path, metavar="DIR", help="default: install one in build/")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--record", action="store_true", help="rewrite the recording first")
    choice.add_argument("--only", default="", metavar="PREFIX", help="a topic or a scenario")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    if not arguments.jdk and not OWN_JDK.exists():
        sys.exit("jdk-diff: name a JDK 25 with --jdk DIR, or put micromamba on PATH to get one")
    jdk = arguments.jdk or OWN_JDK
    version = version_of(jdk)
    with tempfile.TemporaryDirectory() as classes:
        subprocess.run([jdk / "bin/javac", "-d", classes, *HERE.glob("java/*.java")], check=True)
        java = [str(jdk / "bin/java"), *JVM_OPTIONS, "-cp", classes]
        complete = subprocess.run([*java, "UnusedMembers", classes], check=False).returncode == 0
        if arguments.record:
            record(observe([*java, "Runner"], ""), version)
        # After recording, this second run shows whether the output is repeatable.
        observed = observe([*java, "Runner"], arguments.only)
    jdk_agrees = agree(f"JDK {version}", read_recording(), observed, arguments.only)
    return 0 if tine_agrees(arguments.program, arguments.only) and jdk_agrees and complete else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as failure:
        sys.exit(f"jdk-diff: {failure.cmd[0]} failed with status {failure.returncode}")
