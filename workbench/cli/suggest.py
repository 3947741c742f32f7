"""`suggest DATA`: where to measure next, as CSV."""

import argparse
import sys
from pathlib import Path

from workbench.cli.data_options import add_data_options, open_from, read_options
from workbench.cli.output import ConsoleProgress, note, with_flags
from workbench.evaluation.fitting import Recipe
from workbench.evaluation.suggesting import DEFAULT_COUNT, MAX_COUNT, suggest
from workbench.export.columns import write_csv
from workbench.methods.registry import FOR_HARD_SAMPLES


def configure(parser: argparse.ArgumentParser) -> None:
    text = f"how many places to give, up to {MAX_COUNT} (default: {DEFAULT_COUNT})"
    parser.add_argument("--count", type=int, default=DEFAULT_COUNT, metavar="N", help=text)
    text = "a table of the places that could be measured (default: anywhere among the soft samples)"
    parser.add_argument("--candidates", type=Path, metavar="FILE", help=text)
    add_data_options(parser)


def run(args: argparse.Namespace) -> None:
    progress, recipe = ConsoleProgress(), Recipe(FOR_HARD_SAMPLES, FOR_HARD_SAMPLES.settings())
    found = suggest(
        open_from(args, progress), recipe, args.count, args.candidates, read_options(args), progress
    )
    interval = found.about_interval * all(part.interval is not None for part in found.model.parts)
    for text in filter(None, [*found.notes, interval]):
        note(f"note: {with_flags(text)}")
    write_csv(found.columns, sys.stdout)
