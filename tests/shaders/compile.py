"""Compiles shaders of this folder again, after one was changed.

Usage: compile.py DXC FILE.hlsl...

A line "// COMPILE OUTPUT: FLAGS" in a shader asks for one container. DXC must be a build of its
main branch.
"""

import re
import subprocess
import sys
from pathlib import Path


def main(dxc: str, *sources: str) -> None:
    for source in map(Path, sources):
        for output, flags in re.findall(r"^// COMPILE (\S+): (.*)", source.read_text("utf-8"), re.M):
            command = [dxc, *flags.split(), source.name, "-Fo", output]
            subprocess.run(command, cwd=source.parent, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
