"""Plants bugs in a copy of the sources, one at a time, and checks that each is caught.

The copy of the C++ is compiled once, with every bug behind a switch.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Optional

from bugs import IN_CODE, IN_MODELS, Bug

ROOT = Path(__file__).resolve().parents[2]
COPY = ROOT / "build/planted"
CHECKER = COPY / "build/release/tests/model/model_check"

sys.path.append(str(ROOT / "tests/spin"))
from verify import find_error  # noqa: E402

# The switch is outside the search: it is neither a step nor an access.
SWITCH = """
#include <cstdlib>
__attribute__((no_sanitize("thread"))) inline bool is_planted(int number) noexcept {
  static int chosen = -1;
  chosen = chosen < 0 ? std::atoi(std::getenv("PLANTED_BUG")) : chosen;
  return chosen == number;
}
"""


def locate(bug: Bug, text: str) -> int:
    """Exits unless `bug.old` follows `bug.after` within one block of lines."""
    anchor = text.find(bug.after)
    start = text.find(bug.old, anchor)
    line = text[text.rfind("\n", 0, anchor) + 1 :]
    indent = line[: len(line) - len(line.lstrip(" "))]
    if anchor < 0 or start < 0 or f"\n{indent}}}\n" in text[anchor:start]:
        sys.exit(f"plant: {bug.name} no longer fits {bug.path}; update it in tests/planted/bugs.py")
    return start


def with_switches(text: str, bugs: list[Bug]) -> str:
    places: dict[tuple[int, str], list[Bug]] = defaultdict(list)
    for bug in bugs:
        places[locate(bug, text), bug.old].append(bug)
    for (start, old), rivals in sorted(places.items(), reverse=True):
        code = old
        for bug in rivals:
            is_on = f"::is_planted({IN_CODE.index(bug) + 1})"
            is_statement = old.endswith(";")
            code = (
                f"if ({is_on}) {{ {bug.new} }} else {{ {code} }}"
                if is_statement
                else f"({is_on} ? ({bug.new}) : ({code}))"
            )
        text = text[:start] + code + text[start + len(old) :]
    return text


def build_copy() -> None:
    """Writes only the files that have changed, so that a second build is quick."""
    wanted = {"switch.hpp": SWITCH.encode()}
    for folder, subfolders, files in os.walk(ROOT):
        subfolders[:] = [name for name in subfolders if not name.startswith((".", "build"))]
        for path in (Path(folder, name) for name in files):
            wanted[str(path.relative_to(ROOT))] = path.read_bytes()
    for name in {bug.path for bug in IN_CODE}:
        bugs = [bug for bug in IN_CODE if bug.path == name]
        wanted[name] = with_switches(wanted[name].decode(), bugs).encode()
    for path in [*COPY.glob("src/**/*.cpp"), *COPY.glob("tests/**/*.cpp")]:
        if str(path.relative_to(COPY)) not in wanted:
            path.unlink()
    for name, content in wanted.items():
        path = COPY / name
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    options = [f"-DCMAKE_CXX_FLAGS=-include {COPY / 'switch.hpp'}", "-DTINE_WARNINGS_AS_ERRORS=OFF"]
    configure = ["cmake", "--preset", "release", *options]
    subprocess.run(configure, cwd=COPY, check=True, stdout=subprocess.DEVNULL)
    build = ["cmake", "--build", "--preset", "release", "--target", "model_check"]
    subprocess.run(build, cwd=COPY, check=True, stdout=sys.stderr)


def first_failure(number: int, flags: list[str]) -> Optional[re.Match[str]]:
    """With bug `number` switched on, or none for 0. Groups: scenario, message, flags to replay."""
    command = [str(CHECKER), "--fail_fast", *flags]
    environment = {**os.environ, "PLANTED_BUG": str(number)}
    ended = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True)
    failure = re.search(r"^FAILED (\S+): (.*)\n  replay with (.*)", ended.stdout, re.MULTILINE)
    if ended.returncode != (1 if failure else 0):
        sys.exit(f"plant: {' '.join(command)} ended with status {ended.returncode}")
    return failure


def catch_in_code(bug: Bug, flags: list[str]) -> Optional[str]:
    number = IN_CODE.index(bug) + 1
    found = first_failure(number, [f"--only={bug.scenarios}", *flags])
    if not found:
        return None
    replay = found[3].split()
    again = first_failure(number, replay)
    if not again or again[0] != found[0]:
        sys.exit(f"plant: {bug.name} was caught, but {found[3]} does not replay it")
    if first_failure(0, replay):
        sys.exit(f"plant: {found[3]} fails with no bug planted")
    return f"{found[1]} ({replay[-1].removeprefix('--replay=')}): {found[2].split(': ')[0]}"


def catch_in_model(bug: Bug) -> Optional[str]:
    text = (ROOT / bug.path).read_text()
    start = locate(bug, text)
    with tempfile.TemporaryDirectory() as folder:
        models = shutil.copytree((ROOT / bug.path).parent, Path(folder, "models"))
        model = models / Path(bug.path).name
        model.write_text(text[:start] + bug.new + text[start + len(bug.old) :])
        return find_error(model, Path(folder))


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev plant", description=__doc__)
    parser.add_argument("names", nargs="*", help="the bugs to plant; by default all")
    parser.add_argument("--seeds", type=int, help="how many random schedules each scenario gets")
    arguments = parser.parse_args()
    known = {bug.name: bug for bug in IN_CODE + IN_MODELS}
    if unknown := set(arguments.names) - set(known):
        parser.error(f"no bug is called {min(unknown)}; tests/planted/bugs.py lists them")
    chosen = [known[name] for name in arguments.names or known]
    flags = [] if arguments.seeds is None else [f"--seeds={arguments.seeds}"]
    if any(bug in IN_CODE for bug in chosen):
        build_copy()
    missed = 0
    for bug in chosen:
        how = catch_in_code(bug, flags) if bug in IN_CODE else catch_in_model(bug)
        print(f"caught {bug.name}: {how}" if how else f"MISSED {bug.name}", flush=True)
        missed += not how
    print(f"plant: {len(chosen) - missed} of {len(chosen)} bugs were caught")
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main()
