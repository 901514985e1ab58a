"""Times whole commands from start to exit, and takes their peak memory."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples"
SHADERS = ROOT / "bench" / "shaders"
MOST_FOR_CHECK = 8
MOST_FOR_UNOPTIMISED = 10


class Cost(NamedTuple):
    milliseconds: float
    mebibytes: float  # Of the largest process.
    processor_seconds: float  # Of all threads together.


def cost_of(*arguments: object, runs: int = 5) -> Cost:
    command = [str(word) for word in (ROOT / "build" / "tilecheck", *arguments, "--jobs", 2)]
    costs = []
    for _ in range(runs):
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            sys.exit(f"bench: failed: {' '.join(command)}")
        milliseconds = 1000 * (time.perf_counter() - start)
        costs.append(Cost(milliseconds, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime))
    return Cost(*map(statistics.median, zip(*costs)))


def show(name: str, cost: Cost, remark: str = "") -> None:
    print(f"{name:<34}{cost.milliseconds:>10.1f}{cost.mebibytes:>10.0f}  {remark}", flush=True)


def times(cost: Cost, base: Cost, target: int) -> str:
    ratio = cost.milliseconds / base.milliseconds
    work = cost.processor_seconds / base.processor_seconds
    missed = ", MISSED" if max(ratio, work) > target else ""
    return f"{ratio:.1f} times, {work:.1f} in processor time; the target is {target}{missed}"


def ten_times(pipeline: Path, folder: Path, changes: dict[str, str]) -> Path:
    text = pipeline.read_text("utf-8")
    for old, new in changes.items():
        assert old in text, f"{pipeline} no longer has {old}"
        text = text.replace(old, new)
    larger = folder / pipeline.name
    larger.write_text(text, "utf-8")
    return larger


def compare_sizes(usual: Path, folder: Path, changes: dict[str, str], mebibytes: list[int]) -> None:
    name = usual.stem
    shader = usual.with_suffix(".dxil")
    pipelines = {name: usual, f"{name}, ten times": ten_times(usual, folder, changes)}
    first = None
    for (label, pipeline), buffers in zip(pipelines.items(), mebibytes):
        plain = cost_of("exec", pipeline, shader)
        growth = f", {plain.milliseconds / first.milliseconds:.1f} times the time" if first else ""
        show(label, plain, f"{buffers} MiB of buffers{growth}")
        checked = cost_of("exec", "--check", pipeline, shader, runs=3)
        show("  with --check", checked, times(checked, plain, MOST_FOR_CHECK))
        first = plain


def compare_builds(pipeline: Path) -> None:
    for flags in (), ("--check",):
        optimised = cost_of("exec", *flags, pipeline, pipeline.with_suffix(".dxil"))
        show(" ".join((pipeline.stem, *flags)), optimised)
        plain = cost_of("exec", *flags, pipeline, pipeline.with_suffix(".od.dxil"))
        show("  built with -Od", plain, times(plain, optimised, MOST_FOR_UNOPTIMISED))


def main(arguments: list[str]) -> None:
    print(f"\n{'Command (median)':<34}{'ms':>10}{'MiB':>10}")
    small = EXAMPLES / "legal" / "matvec_f32_to_i8"
    show("exec of a small shader", cost_of("exec", f"{small}.yaml", f"{small}.dxil", runs=21))
    with tempfile.TemporaryDirectory() as folder:
        taller = {
            "[64, 64, 1]": "[64, 640, 1]",
            "2097152\n    FillValue: 0x3800": "20971520\n    FillValue: 0x3800",
            "4194304": "41943040",
        }
        compare_sizes(EXAMPLES / "bench" / "gemm_1024.yaml", Path(folder), taller, [12, 102])
        longer = {"[4096, 1, 1]": "[40960, 1, 1]", "33554432": "335544320"}
        compare_sizes(EXAMPLES / "bench" / "mlp_64.yaml", Path(folder), longer, [96, 960])
        taller = {
            "[16, 16, 1]": "[16, 160, 1]",
            "2097152, FillValue: 0.5": "20971520, FillValue: 0.5",
            "4194304": "41943040",
        }
        compare_sizes(SHADERS / "gemm_staged.yaml", Path(folder), taller, [12, 102])
    compare_builds(SHADERS / "gemm_relu.yaml")
    show("run", cost_of("run", runs=1))
    if "--full" in arguments:
        show("run --level full", cost_of("run", "--level", "full", runs=1))


if __name__ == "__main__":
    main(sys.argv[1:])
