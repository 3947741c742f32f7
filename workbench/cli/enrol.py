"""`enrol MODEL FOLDER --out MODEL`: add people to a model, or remove them, without training again."""

import argparse
from pathlib import Path

from workbench.cli.export import add_strangers, model_at_level
from workbench.cli.output import ConsoleProgress, note
from workbench.errors import SettingError
from workbench.pictures.enrolment import changed, newcomers
from workbench.pictures.folder import load_images
from workbench.pictures.grouping import GROUPINGS
from workbench.saving import check_destination, write_model
from workbench.text import counted


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", type=Path, help="a saved model of people")
    add("folder", metavar="FOLDER", type=Path, nargs="?", help="pictures of one new person, or of several")
    add(
        "--out", required=True, type=Path, metavar="MODEL", help="the model to write; it may be the same file"
    )
    naming = parser.add_mutually_exclusive_group().add_argument
    naming("--name", default="", help="who is in all of the pictures (default: guessed from their paths)")
    naming("--grouping", choices=GROUPINGS, metavar="RULE", help="what names the person, as in train")
    add(
        "--remove",
        action="append",
        default=[],
        metavar="NAME",
        help="first take this person out; may be repeated",
    )
    add_strangers(parser)


def run(args: argparse.Namespace) -> None:
    if args.folder is None and not args.remove:
        raise SettingError("Give a folder of pictures to enrol, or --remove NAME.")
    check_destination(args.out)
    model, progress, images = model_at_level(args).parts[0], ConsoleProgress(), None
    test = model.people_test
    if args.folder:
        images = load_images(args.folder.expanduser(), progress).with_first(0)
        images = images.regrouped(args.grouping) if args.grouping else newcomers(model, images, args.name)
        for path, reason in images.skipped:
            note(f"note: Skipped {path}: {reason}.")
        if nameless := sum(not picture.person for picture in images.pictures):
            note(f"note: Left out, as naming nobody: {counted(nameless, 'picture')}.")
    after = changed(model, images, args.remove, progress)
    remark = write_model(after, args.out)
    for name in args.remove:
        print(f"Removed {name}.")
    for name, rows in images.people.items() if images else ():
        print(f"Enrolled {name}, from {counted(len(rows), 'picture')}.")
    if after.ensemble is not model.ensemble:
        note(
            "note: The networks had an output for each trained person, so the similarities now decide alone."
        )
    people = counted(len(after.classes_), "person", "people")
    note(f"Wrote {args.out}, with {people}. {test.describe(after.match_threshold)} {remark}".strip())
