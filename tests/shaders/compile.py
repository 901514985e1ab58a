"""Compiles shaders of this folder again, after one was changed.

Usage: compile.py DXC FILE.hlsl...

A line "// COMPILE OUTPUT: FLAGS" in a shader asks for one container. DXC must be of the main
dialect. With "// COMPILE OUTPUT as DIALECT: FLAGS" the stand-in for a newer one makes it.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

STAND_IN = Path(__file__).resolve().parents[1] / "newest_dxc" / "bin" / "dxc"


def main(dxc: str, *sources: str) -> None:
    for source in map(Path, sources):
        lines = re.findall(r"^(?://|;) COMPILE (\S+)(?: as (\S+))?:(.*)", source.read_text("utf-8"), re.M)
        for output, dialect, flags in lines:
            command = [STAND_IN if dialect else dxc, *flags.split(), "-Fo", output, source.name]
            env = {**os.environ, "MAIN_DXC": dxc, "DIALECT": dialect}
            subprocess.run(command, cwd=source.parent, env=env, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
