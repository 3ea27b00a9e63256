"""Runs the ported programs on a JDK and on tine, and compares both with the recording.

./dev jdk-diff calls it after tests/jdk/jdk_diff.py, which has checked the arguments and the JDK.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from check_ports import HERE, agrees, output_of, programs, recording_of


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True, help="the built java_ports")
    parser.add_argument("--jdk", type=Path, default=HERE.parents[1] / "build/jdk-25")
    parser.add_argument("--record", action="store_true", help="rewrite the recording first")
    parser.add_argument("--only", help="names scenarios of tests/jdk, so no program runs")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    if arguments.only:
        return 0
    with tempfile.TemporaryDirectory() as classes:
        javac = [arguments.jdk / "bin/javac", "-d", classes, *HERE.glob("java/*.java")]
        if subprocess.run(javac, check=False).returncode != 0:
            sys.exit("ports: javac failed")
        java = [str(arguments.jdk / "bin/java"), "-cp", classes]
        if arguments.record:
            for program in programs():
                recording_of(program).write_text(output_of(java, program), "utf-8")
        # After recording, this second run shows whether the output is repeatable.
        jdk_agrees = agrees("JDK", java)
    return 0 if agrees("tine", [arguments.program]) and jdk_agrees else 1


if __name__ == "__main__":
    sys.exit(main())
