"""`verify MODEL PICTURE PICTURE`: the same person or not."""

import argparse
from pathlib import Path

from workbench.cli.export import add_mirror, add_strangers, model_at_level
from workbench.cli.output import note, print_json
from workbench.pictures.enrolment import verify
from workbench.pictures.folder import load_pair


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", type=Path, help="a saved model of people")
    parser.add_argument(
        "pictures", metavar="PICTURE", type=Path, nargs=2, help="the model need not know the person"
    )
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
    add_strangers(parser)
    add_mirror(parser)


def run(args: argparse.Namespace) -> None:
    found = verify(model_at_level(args).parts[0], load_pair(*args.pictures), args.mirror)
    if args.json:
        print_json({"same": found.same, **vars(found)})
    else:
        mirrored = ", with the second picture mirrored" * found.mirrored
        print(f"{found.verdict.capitalize()}: similarity {found.similarity:.3f}{mirrored}.")
        note(f"note: {found.note}")
