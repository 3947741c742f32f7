"""`reproduce KEY`: a paper's experiment, beside its published figures."""

import argparse
from pathlib import Path

from workbench.cli.comparing import add_running_options, check_tables, checked_workers, resumable, save_tables
from workbench.cli.output import ConsoleProgress, note, print_json
from workbench.evaluation.papers.catalogue import PAPERS, find_paper
from workbench.evaluation.papers.reproduction import Reproduction, judged
from workbench.export.sheets import as_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", metavar="KEY", help=", ".join(PAPERS))
    parser.add_argument("--runs", type=int, metavar="N", help="how many runs (default: the full protocol)")
    parser.add_argument(
        "--data", type=Path, metavar="FOLDER", help="holds what is not bundled: australian.dat, real ears"
    )
    add_running_options(parser)


def run(args: argparse.Namespace) -> None:
    workers, progress = checked_workers(args), ConsoleProgress()
    reproduction = Reproduction.prepare(find_paper(args.key), args.runs, args.data, progress)
    check_tables(args, reproduction.sources.values())
    for sentence in reproduction.missing:
        note(f"warning: {sentence} The option is --data FOLDER.")
    if reproduction.comparison:
        with resumable(reproduction.comparison):
            reproduction.run(workers, progress)
    figures, claims = sheets = reproduction.sheets()
    if args.json:
        about = {"paper": args.key, "runs": reproduction.runs, "about": figures.caption}
        lists = {"missing": reproduction.missing, "results": figures.records(), "claims": claims.records()}
        print_json(about | lists)
    else:
        print(as_text([figures]))
        print(*judged(claims), sep="\n")
    save_tables(args, sheets)
