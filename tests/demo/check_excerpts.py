"""Checks that each C++ block in the README and the manual is quoted from docs/examples/, and that
each guide's first block is the whole of its program in docs/examples/guides/."""

import re
import sys
from pathlib import Path

CPP_BLOCK = re.compile(r"^ *```(?:cpp|c\+\+)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def unindented(code: str) -> str:
    """The lines that are not blank, with a newline on both sides so that only whole ones match."""
    return "\n" + "".join(line.strip() + "\n" for line in code.splitlines() if line.strip())


def main(root: Path) -> int:
    sources = (root / "docs/examples").rglob("*.[ch]pp")
    examples = [unindented(source.read_text("utf-8")) for source in sources]
    strays = 0
    for page in sorted([*root.glob("README.md"), *root.glob("docs/**/*.md")]):
        text = page.read_text("utf-8")
        for block in CPP_BLOCK.finditer(text):
            if not any(unindented(block[1]) in example for example in examples):
                line = text.count("\n", 0, block.start()) + 1
                print(f"{page}:{line}: this block is in no file under docs/examples/")
                strays += 1
    for program in sorted(root.glob("docs/examples/guides/*.cpp")):
        page = root / "docs" / f"{program.stem.replace('_', '-')}.md"
        first = CPP_BLOCK.search(page.read_text("utf-8"))
        if first is None or unindented(first[1]) != unindented(program.read_text("utf-8")):
            print(f"{page}: its first C++ block is not the whole of {program}")
            strays += 1
    return 1 if strays else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
