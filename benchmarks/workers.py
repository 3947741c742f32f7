"""One worker against two, on about a minute's work: python -m benchmarks.workers

It needs two idle cores. The times include starting the workers.
"""

import argparse
import multiprocessing
import time

from benchmarks.report import TARGET_HEADER, at_least, at_most, print_table
from workbench.data.examples import EXAMPLES
from workbench.evaluation.comparison.contenders import Contender
from workbench.evaluation.comparison.design import Design
from workbench.evaluation.comparison.record import Comparison
from workbench.evaluation.comparison.running import Workers, by_name, carry_out, plan
from workbench.progress import Cancelled, silent

SETS = ("diabetes", "vehicle")
METHODS = ("gasen", "ncl", "neil", "bel", "forest")


def timed(jobs: int, repeats: int) -> tuple[float, Comparison]:
    sources = by_name(EXAMPLES[key].load(silent) for key in SETS)
    comparison = plan(sources, list(map(Contender.parse, METHODS)), Design(repeats=repeats))
    began = time.perf_counter()
    carry_out(comparison, sources, Workers(jobs=jobs))
    if any(note.startswith("Resumed") for note in comparison.notes):
        raise SystemExit("That took up an interrupted run, so its time means nothing. Run it again.")
    return time.perf_counter() - began, comparison


def stopping_time() -> float:
    """From Stop, in the middle of long folds, until no worker is left."""
    sources = by_name([EXAMPLES[SETS[0]].load(silent)])
    comparison = plan(sources, [Contender.parse("network:steps=1000000")], Design())
    stop = time.perf_counter() + 3

    def progress(text: str = "", fraction: float | None = None) -> None:
        if time.perf_counter() > stop:
            raise Cancelled

    try:
        carry_out(comparison, sources, Workers(jobs=2), progress)
    except Cancelled:
        assert not multiprocessing.active_children()
    return time.perf_counter() - stop


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=2)
    repeats = parser.parse_args().repeats
    (one, alone), (two, shared) = timed(1, repeats), timed(2, repeats)
    differing = sum(a.figures != b.figures for a, b in zip(alone.slots(), shared.slots(), strict=True))
    rows = [
        at_least("speed of two workers over one", 1.7, one / two),
        at_most("fits whose scores differ", 0, differing),
        at_most("seconds from Stop until no worker is left", 1, stopping_time()),
    ]
    print_table(f"{alone.total} fits: {one:.1f} s on one worker, {two:.1f} s on two", TARGET_HEADER, rows)


if __name__ == "__main__":
    main()
