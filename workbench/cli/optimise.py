"""`optimise MODEL`: the best inputs, as CSV."""

import argparse
import sys
from pathlib import Path

from workbench.cli.export import add_level, model_at_level
from workbench.cli.output import ConsoleProgress, note
from workbench.errors import SettingError
from workbench.evaluation.exploring.goals import assignment, goal_of, limits_of
from workbench.evaluation.exploring.optimum import DEFAULT_COUNT, MAX_COUNT, optimise
from workbench.evaluation.exploring.space import Space
from workbench.export.columns import write_csv
from workbench.project.result import carried_score


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", type=Path, help="a saved model of a table")
    goals = parser.add_argument_group(
        "goals", "Give at least one. For a class's probability, write TARGET=LABEL or p(LABEL) as the target."
    )
    for flag, metavar, text in (
        ("--max", "TARGET", "make this target as high as it can be"),
        ("--min", "TARGET", "make this target as low as it can be"),
        ("--aim", "TARGET=VALUE", "hit this value; that comes before --max and --min"),
    ):
        goals.add_argument(flag, action="append", default=[], metavar=metavar, help=text)
    parser.add_argument(
        "--fix",
        action="append",
        default=[],
        metavar="INPUT=VALUE",
        help="hold an input at a value, or within a range written LOW..HIGH; may be repeated",
    )
    parser.add_argument(
        "--count",
        type=int,
        default=DEFAULT_COUNT,
        metavar="N",
        help=f"how many distinct answers to give, up to {MAX_COUNT} (default: {DEFAULT_COUNT})",
    )
    add_level(parser)


def run(args: argparse.Namespace) -> None:
    space = Space(model := model_at_level(args))
    goals = [goal_of(model, "max", text) for text in args.max]
    goals += [goal_of(model, "min", text) for text in args.min]
    goals += [goal_of(model, "aim", text) for text in args.aim]
    fixed = [assignment([item.name for item in space.inputs], text) for text in args.fix]
    if bare := [name for name, value in fixed if not value]:
        raise SettingError(f"--fix needs a value, as in {bare[0]}=VALUE or {bare[0]}=LOW..HIGH.")
    found = optimise(space, goals, limits_of(space, fixed), args.count, ConsoleProgress())
    for text in filter(None, [*found.all_notes, found.predicted.about_interval, *carried_score(model)]):
        note(f"note: {text}")
    write_csv(found.predicted.columns, sys.stdout)
