"""`export`: a saved model in a form that other programs run."""

import argparse
from pathlib import Path

from workbench.atomic import check_not_input
from workbench.cli.output import note
from workbench.model.multi_target import AnyModel
from workbench.model.open_set import DEFAULT_RATE
from workbench.model.uncertainty import DEFAULT_LEVEL
from workbench.saving import EXPORT_SUFFIXES, export_model
from workbench.storage.model_file import load_model


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", type=Path, help="a model file, as train writes it")
    parser.add_argument(
        "out", metavar="OUT", type=Path, help=f"the file to write, ending in {EXPORT_SUFFIXES}"
    )
    add_level(parser)
    add_strangers(parser)


def add_level(parser: argparse.ArgumentParser) -> None:
    text = f"the share of true values between low and high, from 0.5 to 0.99 (default: {DEFAULT_LEVEL})"
    parser.add_argument("--level", type=float, metavar="SHARE", help=text)


def add_strangers(parser: argparse.ArgumentParser) -> None:
    text = (
        f"for people, the share of strangers to let through (default: the model's, at first {DEFAULT_RATE})"
    )
    parser.add_argument("--strangers", type=float, metavar="SHARE", help=text)


def add_mirror(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--mirror", action="store_true", help="for people, also try the mirrored picture")


def model_at_level(args: argparse.Namespace) -> AnyModel:
    """And at the rate of strangers, as far as the command takes them."""
    model, level, rate = load_model(args.model), vars(args).get("level"), vars(args).get("strangers")
    model = model if rate is None else model.parts[0].at_stranger_rate(rate)
    return model if level is None else model.at_level(level)


def run(args: argparse.Namespace) -> None:
    check_not_input(args.out, [args.model])
    remark = export_model(model_at_level(args), args.out)
    note(f"Wrote {args.out}. {remark}".strip())
