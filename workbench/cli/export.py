"""`export`: a saved model in a form that other programs run."""

import argparse
from pathlib import Path

from workbench.atomic import check_not_input
from workbench.cli.output import note
from workbench.saving import EXPORT_SUFFIXES, export_model
from workbench.storage.model_file import load_model


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", type=Path, help="a model file, as train writes it")
    parser.add_argument(
        "out", metavar="OUT", type=Path, help=f"the file to write, ending in {EXPORT_SUFFIXES}"
    )


def run(args: argparse.Namespace) -> None:
    check_not_input(args.out, [args.model])
    remark = export_model(load_model(args.model), args.out)
    note(f"Wrote {args.out}. {remark}".strip())
