"""Stands in for DXC. A copy of this file obeys the `settings.json` beside it, and logs its calls."""

import json
import os
import shutil
import signal
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROBES = {"main": "(Sums, 0, (half4)1)", "preview": "((half4)1, Sums, 0)"}


def main(args: list[str]) -> "str | None":
    settings = json.loads((HERE / "settings.json").read_text("utf-8"))
    if args == ["--version"]:
        print(settings["version"])
        return None
    source = Path(args[-1]).read_text("utf-8")
    output = Path(args[args.index("-Fo") + 1])
    is_probe = any(probe in source for probe in PROBES.values())
    with (HERE / "calls.jsonl").open("a", encoding="utf-8") as log:
        print(json.dumps({"args": args, "source": source, "probe": is_probe}), file=log)

    dialect = settings["dialect"]
    if dialect is None:
        return "error: invalid profile cs_6_10"
    if dialect == "preview" and "-I" not in args:
        return "fatal error: 'dx/linalg.h' file not found"
    if is_probe:
        if PROBES[dialect] not in source:
            return "error: no matching function for call to 'InterlockedAccumulate'"
        output.write_bytes(b"probe")
    elif settings["answer"] == "reject":
        return f"{args[-1]}:12:3: error: something is amiss"
    elif settings["answer"] == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    elif settings["answer"] == "hang":
        signal.pause()
    elif settings["answer"] != "nothing":
        shutil.copy(settings["answer"], output)
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
