"""The options and the output that `compare` and `reproduce` share."""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from workbench.atomic import check_not_input
from workbench.cli.output import note
from workbench.errors import TrainingError
from workbench.evaluation.comparison.record import Comparison
from workbench.evaluation.comparison.running import Workers
from workbench.evaluation.comparison.sheets import Sheet
from workbench.export.sheets import check_destination, save_sheets
from workbench.source import Source


def add_running_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=int, default=0, metavar="N", help="processes (default: one per core)")
    parser.add_argument("--scheduler", default="", metavar="ADDRESS", help="run on this Dask cluster instead")
    parser.add_argument(
        "--table",
        type=Path,
        action="append",
        default=[],
        metavar="OUT",
        help="also save the results as .csv, .md or .tex; may be repeated",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def checked_workers(args: argparse.Namespace) -> Workers:
    """Checks the other running options too, so that a mistake shows before the work."""
    for path in args.table:
        check_destination(path)
    return Workers(jobs=args.jobs, scheduler=args.scheduler)


def check_tables(args: argparse.Namespace, sources: Iterable[Source]) -> None:
    inputs = [name for data in sources for name in data.files]
    for path in args.table:
        check_not_input(path, inputs)


@contextmanager
def resumable(comparison: Comparison) -> Iterator[None]:
    """Around the work. It tells the plan's notes first, and fails where no fold has a result."""
    for text in (told := list(comparison.notes)):
        note(f"note: {text}")
    try:
        yield
    except KeyboardInterrupt:
        note(
            f"\n{comparison.done:,} of {comparison.total:,} fits have finished. Run the same again to resume."
        )
        raise
    for text in comparison.notes[len(told) :]:
        note(f"note: {text}")
    failures = [each.failure for each in comparison.slots() if each and each.failure]
    if len(failures) == comparison.total:
        raise TrainingError(f"Every fold failed. {failures[0]}")
    if failures:
        note(f"warning: {len(failures):,} of {comparison.total:,} fits failed. {failures[0]}")


def save_tables(args: argparse.Namespace, sheets: Sequence[Sheet]) -> None:
    for path in args.table:
        save_sheets(sheets, path)
