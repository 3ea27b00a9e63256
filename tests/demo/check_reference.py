"""Generates the API reference, and fails if a public header or name has no comment.

Usage: check_reference.py DOXYGEN REPOSITORY OUTPUT_FOLDER

Doxygen itself fails on most undocumented names. It overlooks enumerators, friends, destructors,
some constructors, empty classes and whole headers, so this looks for those in its XML output.
"""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element


def run_doxygen(doxygen: str, root: Path, output: Path) -> bool:
    shutil.rmtree(output / "xml", ignore_errors=True)  # It may describe names that are gone.
    output.mkdir(parents=True, exist_ok=True)
    settings = (root / "docs/Doxyfile").read_text("utf-8")
    settings += f'OUTPUT_DIRECTORY = "{output}"\nGENERATE_XML = YES\nXML_PROGRAMLISTING = NO\n'
    done = subprocess.run([doxygen, "-"], input=settings, encoding="utf-8", cwd=root, check=False)
    return done.returncode == 0


def has_comment(entity: Element) -> bool:
    parts = entity.findall("briefdescription") + entity.findall("detaileddescription")
    return any(text.strip() for part in parts for text in part.itertext())


def is_public(entity: Element) -> bool:
    is_friend_class = entity.get("kind") == "friend" and not entity.findtext("argsstring")
    return entity.get("prot") != "private" and not is_friend_class


def undocumented(compound: Element) -> Iterator[str]:
    """A line for each name without a comment in one header, namespace or class."""
    name = compound.findtext("compoundname", "")
    is_public_header = name.endswith(".hpp") and "/detail/" not in place_of(compound)
    if is_public_header and not has_comment(compound):
        yield f"{place_of(compound)}: the header has no '/// @file' comment"
    if compound.get("kind") in ("class", "struct", "union") and not has_comment(compound):
        yield f"{place_of(compound)}: {name} has no /// comment"
    for member in filter(is_public, compound.iter("memberdef")):
        for entity in (member, *member.findall("enumvalue")):
            if not has_comment(entity):
                yield f"{place_of(member)}: {entity.findtext('name')} has no /// comment"


def place_of(entity: Element) -> str:
    location = entity.find("location")
    return "?" if location is None else f"{location.get('file')}:{location.get('line', '1')}"


def main(doxygen: str, root: Path, output: Path) -> int:
    if shutil.which(doxygen) is None:
        print("Doxygen was not found. Install the package doxygen, and run CMake again.")
        return 1
    succeeded = run_doxygen(doxygen, root, output)
    faults = {
        fault
        for page in (output / "xml").glob("*.xml")
        for compound in filter(is_public, ElementTree.parse(page).iter("compounddef"))
        for fault in undocumented(compound)
    }
    for fault in sorted(faults):
        print(fault)
    return 0 if succeeded and not faults else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]).resolve()))
