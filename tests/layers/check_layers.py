"""Checks that includes under src/ point only down the list of folders in docs/architecture.md."""

import graphlib
import re
import sys
from pathlib import Path

root = Path(sys.argv[1])
listed = re.findall(r"^src/(\w+)/ ", (root / "docs/architecture.md").read_text(), re.MULTILINE)
present = [folder.name for folder in (root / "src").iterdir() if folder.is_dir()]
if sorted(listed) != sorted(present):
    sys.exit(f"docs/architecture.md and src/ differ in these: {set(listed) ^ set(present)}")

includes = {
    str(path.relative_to(root / "src")): re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE)
    for path in (root / "src").glob("*/*.[ch]pp")
}


def depth(path):
    return listed.index(path.partition("/")[0])


upwards = [
    f"src/{path} includes {header}, which is in a higher folder"
    for path, headers in includes.items()
    for header in headers
    if depth(header) < depth(path)
]
if upwards:
    sys.exit("\n".join(upwards))
graphlib.TopologicalSorter(includes).prepare()  # It raises an error that names any cycle.
print(f"{len(includes)} files include only downwards")
