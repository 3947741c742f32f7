"""The entry point: a subcommand if one is named, and otherwise the window."""

import multiprocessing
import os
import sys
from pathlib import Path


def main() -> int:
    # Before NumPy loads. On a busy machine, BLAS's threads wait for each other and slow prediction badly.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
    for stream in ("stdout", "stderr"):  # a windowed program on Windows has none, and libraries write to them
        if getattr(sys, stream) is None:
            setattr(sys, stream, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    multiprocessing.freeze_support()  # in a standalone bundle, workers start as this same program
    from workbench.engine import processes

    if hasattr(sys, "frozen"):
        processes.program = [sys.executable]
    if sys.argv[1:2] == [processes.WORKER_WORD]:
        processes.serve(sys.argv[2:])
    from workbench.cli.main import COMMANDS, run_command

    arguments = sys.argv[1:]
    if len(arguments) > 1 or any(word in COMMANDS or word.startswith("-") for word in arguments):
        return run_command(arguments)
    from workbench.gui.app import run_window

    return run_window(arguments[0] if arguments else None)


if __name__ == "__main__":
    sys.exit(main())
