"""Checks that docs/reference.md has each public header, and its names in that header's section."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE_FOLDERS = ("include", "compat/include", "prometheus/include")
NOT_CODE = re.compile(r"""//.*|/\*.*?\*/|"[^"\n]*"|'\\?.'|^#.*|\[\[\w+\]\]""", re.MULTILINE)
TYPE = re.compile(r"\b(enum class|class|struct)\s+(?:TINE_\w+\s+)?(\w+)")
NAMELESS = re.compile(r"\b(?:operator|friend|static_assert|class|struct)\b|~|^\s*,")


def outline(header: str) -> Iterator[tuple[str, str]]:
    """Each stretch of code and the brace or semicolon after it, with @ for (...) and no <...>."""
    code = NOT_CODE.sub("", header)
    for innermost, replacement in ((r"\([^()]*\)", "@"), (r"<[^<>;{}]*>", "")):
        replaced = 1
        while replaced:
            code, replaced = re.subn(innermost, replacement, code)
    return iter(re.findall(r"([^{};]*)([{};])", code))


def declared_by(declaration: str) -> list[str]:
    """The name of a function, variable or alias, unless it is qualified and so not new."""
    head = re.split("[@=]", declaration)[0]
    return [] if NAMELESS.search(head) else re.findall(r"(?<![:\w])(\w+)\s*$", head)


def public_names(code: Iterator[tuple[str, str]], with_members: bool, is_public: bool) -> list[str]:
    """Reads one scope, up to its closing brace. `is_public` holds until an access label."""
    names: list[str] = []
    for text, end in code:
        if end == "}":
            break
        *labels, declaration = re.split(r"\b(public|protected|private)\s*:", text)
        is_public = labels[-1] == "public" if labels else is_public
        defined = TYPE.search(declaration) if end == "{" else None
        if end == "{" and "namespace" in declaration.split():
            inner = public_names(code, with_members, True)
            found = [] if "detail" in declaration else inner
        elif defined and defined[1] == "enum class":
            found = [defined[2], *re.findall(r"(?:^|,)\s*(\w+)", next(code)[0])]
        elif defined:
            members = public_names(code, with_members, defined[1] == "struct")
            found = [defined[2], *members] if with_members else [defined[2]]
        else:
            found = declared_by(declaration)
            if end == "{":
                public_names(code, with_members, False)  # Passes over a body or an initialiser.
        names += found if is_public else []
    return names


def absences(root: Path) -> Iterator[str]:
    sections = (root / "docs/reference.md").read_text("utf-8").split("\n## ")
    for folder in INCLUDE_FOLDERS:
        for path in sorted((root / folder).rglob("*.hpp")):
            header = path.relative_to(root / folder)
            if "detail" in header.parts:
                continue
            section = "".join(text for text in sections if f"`<{header}>`" in text)
            if not section:
                yield f"<{header}>"
            quoted = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]*)`", section))))
            # The JDK documents the members of its classes.
            names = public_names(outline(path.read_text("utf-8")), "compat" not in folder, True)
            yield from (f"{name}, of <{header}>" for name in sorted(set(names) - quoted))


def main(root: Path) -> int:
    absent = list(absences(root))
    for what in absent:
        print(f"docs/reference.md lacks {what}")
    return 1 if absent else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
