"""Fails on an include that goes against the arrows of docs/architecture.md.

Usage: layers.py SRC "FOLDER ALLOWED..." ...
"""

import re
import sys
from pathlib import Path, PurePosixPath

# The two implementations must stay independent, whatever the CMake files come to say.
NEVER = [("devices/cpu", "oracle"), ("oracle", "devices/cpu"), ("cases", "devices/cpu")]


def main(root: Path, layers: list[str]) -> int:
    allowed = {layer.split()[0]: set(layer.split()) for layer in layers}

    def folder_of(path: str) -> str:
        return next((str(p) for p in PurePosixPath(path).parents if str(p) in allowed), "")

    errors = [f"{user} may never use {used}" for user, used in NEVER if used in allowed[user]]
    sources = sorted([*root.rglob("*.h"), *root.rglob("*.cpp")])
    for source in sources:
        name = source.relative_to(root).as_posix()
        for included in re.findall(r'^#include "(.+)"', source.read_text("utf-8"), re.MULTILINE):
            used = folder_of(included)
            if ".." in included or (used and used not in allowed[folder_of(name)]):
                errors.append(f"{name} may not include {included}")
    print(*errors, f"{len(sources)} files checked", sep="\n")
    return 1 if errors or not sources else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
