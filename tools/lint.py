"""Runs clang-format, clang-tidy, ruff and mypy. A file is tidied again only if what it depends on has changed."""

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tilecheck-lint"
PLUGIN_SOURCE = ROOT / "tools" / "own_code_only.cpp"
PLUGIN_FLAGS = ["-std=c++20", "-isystem", "/usr/lib/llvm-19/include"]
WINDOWS_FLAGS = ["--target=x86_64-w64-mingw32", "-idirafter/usr/include", "-Qunused-arguments"]
PRECOMPILED_SOURCE = ROOT / "cmake" / "precompiled.h"
TIDY = "clang-tidy-19"


def output_of(*command: str) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


@functools.cache
def text_of(file: Path) -> str:
    return file.read_text("utf-8")


@functools.cache
def includes_of(file: Path) -> list[Path]:
    names = re.findall(r'^#\s*include "(.+)"', text_of(file), re.MULTILINE)
    folders = [file.parent, ROOT / "src", ROOT / "tests", ROOT]
    return [folder / name for name in names for folder in folders if (folder / name).is_file()]


def sources_of(file: Path) -> set[Path]:
    """The file and the project's headers that it includes, directly or not."""
    found, work = {file}, [file]
    while work:
        new = set(includes_of(work.pop())) - found
        found |= new
        work += new
    return found


class Tidy:
    def __init__(self, scratch: Path) -> None:
        database = json.loads(text_of(ROOT / "build" / "compile_commands.json"))
        # Clang cannot read the header that GCC precompiled.
        for entry in database:
            entry["command"] = re.sub(r" -Winvalid-pch -include .*?cmake_pch\.hxx\S*", "", entry["command"])
        self.database = scratch / "compile_commands.json"
        self.database.write_text(json.dumps(database), "utf-8")
        self.commands = {Path(entry["file"]): entry["command"] for entry in database}
        # The version's later lines name the processor.
        tool = digest(output_of(TIDY, "--version").splitlines()[0], text_of(PLUGIN_SOURCE))
        self.settings = digest(tool, text_of(ROOT / ".clang-tidy"))
        self.plugin = CACHE / f"{tool}.so"
        if not self.plugin.exists():
            CACHE.mkdir(parents=True, exist_ok=True)
            partial = self.plugin.with_suffix(f".{os.getpid()}")
            build = ["g++", *PLUGIN_FLAGS, "-shared", "-fPIC", PLUGIN_SOURCE, "-o", partial]
            subprocess.run(build, check=True)
            partial.rename(self.plugin)
        self.precompiled = scratch / "precompiled.pch"

    def precompile(self) -> None:
        """Reading these headers is half of clang-tidy's time."""
        precompile = ["clang++-19", "-std=c++20", "-fpch-instantiate-templates", "-xc++-header"]
        subprocess.run([*precompile, PRECOMPILED_SOURCE, "-o", self.precompiled], check=True)

    def stamp(self, file: Path) -> Path:
        """It exists if the file has passed as it is now."""
        command = self.commands.get(file, "").replace(str(ROOT), "")
        return CACHE / digest(self.settings, command, *map(text_of, sorted(sources_of(file))))

    def passes(self, file: Path) -> bool:
        extra = ["-Wno-unknown-warning-option"]
        if file.stem.endswith("_win32"):
            extra += WINDOWS_FLAGS
        else:
            # Validation would refuse it to a file that is built with other options, such as -O2.
            extra += ["-include-pch", str(self.precompiled), "-Xclang", "-fno-validate-pch"]
        flags = ["--", *PLUGIN_FLAGS] if file == PLUGIN_SOURCE else ["-p", str(self.database.parent)]
        options = ["--quiet", f"--load={self.plugin}", *(f"--extra-arg={flag}" for flag in extra)]
        done = subprocess.run([TIDY, *options, file, *flags], capture_output=True, text=True)
        if done.returncode == 0:
            self.stamp(file).touch()
        else:
            print(done.stdout or done.stderr, end="", flush=True)
        return done.returncode == 0


def python_passes(files: list[Path]) -> bool:
    checked = subprocess.run(["ruff", "check", "--no-cache", *files], cwd=ROOT).returncode == 0
    typed = [file for file in files if not file.is_relative_to(ROOT / "tests")]
    mypy = ["mypy", "--strict", f"--cache-dir={CACHE / 'mypy'}", *typed]
    return (not typed or subprocess.run(mypy, cwd=ROOT).returncode == 0) and checked


def cpp_passes(files: list[Path], everything: list[Path]) -> bool:
    formatted = subprocess.run(["clang-format-19", "--dry-run", "-Werror", *files]).returncode == 0

    # A header is checked as part of the files that include it.
    units = [file for file in files if file.suffix == ".cpp"]
    covered = set().union(*map(sources_of, units))
    for header in set(files) - covered:
        includers = (f for f in everything if f.suffix == ".cpp" and header in sources_of(f))
        units.append(next(includers, header))
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        tidy = Tidy(Path(scratch))
        changed = [file for file in sorted(set(units)) if not tidy.stamp(file).exists()]
        if changed:
            tidy.precompile()
        results = list(pool.map(tidy.passes, changed))
    print(f"clang-tidy: {results.count(False)} of {len(set(units))} files have findings")
    return formatted and all(results)


def main(arguments: list[str]) -> int:
    asked = [Path(argument).resolve() for argument in arguments] or [ROOT]

    def chosen(files: list[Path]) -> list[Path]:
        return [file for file in files if any(file.is_relative_to(path) for path in asked)]

    patterns = "*.cpp", "*.h", ":!tests/newest_dxc"  # Its header is HLSL.
    listed = output_of("git", "ls-files", "-co", "--exclude-standard", *patterns).splitlines()
    everything = [ROOT / name for name in listed if (ROOT / name).exists()]
    cpp = chosen(everything)
    # ruff.toml says which files these are, for mypy too.
    python = chosen([Path(line) for line in output_of("ruff", "check", "--no-cache", "--show-files").splitlines()])
    if not cpp and not python:
        print("lint: no file that is linted matches", file=sys.stderr)
        return 2
    results = [not python or python_passes(python), not cpp or cpp_passes(cpp, everything)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
