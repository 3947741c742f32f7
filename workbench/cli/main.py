"""Choose a subcommand, and turn its failures into a message and an exit code."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import Any

from workbench.assignments import check_once
from workbench.cli.output import with_flags
from workbench.errors import SettingError, WorkbenchError, explain
from workbench.version import __version__

# Each is the module of that name in this package, with `configure(parser)` and `run(args)`.
COMMANDS = {
    "inspect": "show what was read from the data, and how",
    "train": "train an ensemble, score it on held-out rows, and save it",
    "predict": "predict with a saved model, as CSV on standard output",
    "optimise": "find the inputs that maximise, minimise or hit a value, as CSV on standard output",
    "suggest": "say where to measure next, as CSV on standard output",
    "enrol": "add people to a model of pictures, or remove them, without training again",
    "verify": "say whether two pictures are of the same person",
    "export": "write a saved model in a form that other programs run",
    "compare": "compare methods on the same folds",
    "reproduce": "run a paper's experiment, beside its published figures",
}
_INSTEAD = {"hard_file": ", and a file of lower fidelity as --level-file"}


class _Once(argparse.Action):
    """Stores a value. A second one is refused, where argparse would drop the first."""

    def __call__(self, parser: object, args: argparse.Namespace, values: Any, flag: object = None) -> None:
        first = vars(args).setdefault("given", {}).setdefault(self.dest, values)
        if first is not values and first != values:
            advice = f"Give it once{_INSTEAD.get(self.dest, '')}."
            raise argparse.ArgumentError(self, f"given twice, as {first} and as {values}. {advice}")
        setattr(args, self.dest, values)


class _Repeated(argparse.Action):
    """Appends a value. Of the form NAME=VALUE, it may not contradict an earlier one."""

    def __call__(self, parser: object, args: argparse.Namespace, values: Any, flag: object = None) -> None:
        items = [*(getattr(args, self.dest) or ()), values]
        if self.metavar == "NAME=VALUE":
            try:
                check_once(items)
            except SettingError as error:
                raise argparse.ArgumentError(self, str(error)) from None
        setattr(args, self.dest, items)


def build_parser(commands: Sequence[str]) -> argparse.ArgumentParser:
    """Only the options of `commands` are filled in, so that the others' modules need not be imported."""
    parser = argparse.ArgumentParser(
        prog="ensemble-workbench",
        usage="%(prog)s [PATH]\n       %(prog)s COMMAND ...",
        description="Without a command, open the window on a table, image folder, model, project or example.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True, prog=parser.prog)
    for name, summary in COMMANDS.items():
        command = choices.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name in commands:
            module = importlib.import_module(f"workbench.cli.{name}")
            command.register("action", None, _Once)
            command.register("action", "append", _Repeated)
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser


def run_command(arguments: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # labels may be in any script, whatever the locale
    args = build_parser(arguments[:1]).parse_args(arguments)
    try:
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has had enough, as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        return 130
    except Exception as error:
        print(f"error: {with_flags(explain(error))}", file=sys.stderr)
        return 2 if isinstance(error, WorkbenchError | OSError | MemoryError) else 1
    return 0
