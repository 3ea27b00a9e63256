"""Has Spin search every state of a model. A failure leaves a trail in the folder for the work."""

import argparse
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Optional


def find_error(model: Path, folder: Path) -> Optional[str]:
    """Returns what Spin found wrong, if anything. Raises if it could not finish its search."""
    folder.mkdir(parents=True, exist_ok=True)
    for source in model.parent.glob("*.pml"):
        shutil.copy(source, folder)
    subprocess.run(["spin", "-a", model.name], cwd=folder, check=True, stdout=sys.stderr)
    build = ["cc", "-O1", "-w", "-DSAFETY", "-DNOFAIR", "-o", "pan", "pan.c"]
    subprocess.run(build, cwd=folder, check=True)
    search = ["./pan", "-n", "-m100000", "-w22"]
    said = subprocess.run(search, cwd=folder, check=True, capture_output=True, text=True).stdout
    if error := re.search(r"^pan:1: (.*?)(?: \(at depth \d+\))?$", said, re.MULTILINE):
        return error[1]
    states = re.search(r"errors: 0\n\s*(\S+) states, stored", said)
    if not states or re.search("Search not completed|search depth too small", said):
        raise RuntimeError(f"Spin did not finish {model.name}:\n{said}")
    print(f"{model.name}: no error in {states[1]} states")
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    if error := find_error(arguments.model, arguments.folder):
        replay = f"cd {arguments.folder} && spin -t -p {arguments.model.name}"
        sys.exit(f"{arguments.model.name}: {error}\n  replay with: {replay}")


if __name__ == "__main__":
    main()
