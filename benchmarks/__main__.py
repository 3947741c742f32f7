"""Run every benchmark, each in a process of its own, and print one Markdown report."""

import argparse
import os
import platform
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from benchmarks.report import blas_kernel


def commands(data: str, ears: list[str]) -> list[list[str]]:
    """Each is a module and its arguments. The timed ones come first, and the hours of the peers after."""
    return [
        ["window"],
        ["endurance"],
        ["reading"],
        ["explore"],
        ["speed", data],
        ["hat"],
        ["step"],
        ["scaling"],
        ["workers"],
        *(["hard_soft", part] for part in ("speed", "memory", "accuracy", "suggestions", "scores", "exact")),
        ["hard_soft", "indentation", "--data", data],
        ["levels"],
        ["doubtful_labels"],
        ["bel"],
        *([["ears", *ears]] if ears else []),
        ["large", data],
        ["peers", data],
        ["accuracy", data],
        *(["auto", data, part] for part in ("accuracy", "ablation", "cores")),
        ["intervals", data],
        ["ablation", data],
    ]


def main() -> None:
    names = list(dict.fromkeys(command[0] for command in commands("", [""])))
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of tables that docs/benchmarks.md describes")
    parser.add_argument("--ears", nargs="+", default=[], metavar="FOLDER", help="for benchmarks.ears")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    args = parser.parse_args()
    if not args.data.is_dir():
        parser.error(f"{args.data} is not a folder.")
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scikit-learn"))
    print(f"{platform.machine()}, {os.cpu_count()} cores, BLAS's {blas_kernel()} kernel; {libraries}\n")
    if "ears" in args.only and not args.ears:
        print("`ears` is left out: give its folders with --ears.\n")
    failed = []
    for name, *arguments in commands(str(args.data), args.ears):
        if name in args.only:
            print(f"## `python -m benchmarks.{' '.join([name, *arguments])}`\n", flush=True)
            if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments]).returncode:
                failed.append(name)
    if failed:
        raise SystemExit(f"Failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
