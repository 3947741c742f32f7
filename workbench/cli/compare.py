"""`compare DATA... --methods KEY,KEY`: methods on the same folds, ranked and tested."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from workbench.atomic import check_not_input
from workbench.cli.comparing import add_running_options, check_tables, checked_workers, resumable, save_tables
from workbench.cli.data_options import add_data_options, open_each
from workbench.cli.output import ConsoleProgress, print_json
from workbench.errors import DataError, SettingError
from workbench.evaluation.comparison.contenders import Contender, Sweep, sweep
from workbench.evaluation.comparison.curves import curve_sheets
from workbench.evaluation.comparison.design import HOLD_OUT, K_FOLD, OWN_TEST, Design
from workbench.evaluation.comparison.peers import PEERS
from workbench.evaluation.comparison.record import Comparison
from workbench.evaluation.comparison.running import by_name, carry_out, plan
from workbench.evaluation.comparison.sheets import sheets
from workbench.evaluation.comparison.standings import place, ranking, standings
from workbench.evaluation.splits import Holdout
from workbench.export.sheets import as_text, check_destination, save_sheets
from workbench.methods.registry import BASELINES, METHODS
from workbench.params import PRESETS


def configure(parser: argparse.ArgumentParser) -> None:
    usual = Design()
    parser.add_argument(
        "--methods",
        required=True,
        action="append",
        metavar="KEY,KEY",
        help=f"any of {', '.join([*METHODS, *BASELINES, *PEERS])} or a plug-in; "
        "a preset and settings may follow a key, as in ncl:paper:penalty=0.5",
    )
    parser.add_argument("--preset", choices=PRESETS, default="default", help="for methods that name none")
    parser.add_argument(
        "--sweep",
        metavar="NAME=VALUES",
        help="vary a setting of one method, as penalty=0,0.5,1 or penalty=0:1:5",
    )
    scheme = parser.add_mutually_exclusive_group()
    scheme.add_argument("--folds", type=int, metavar="K", help=f"stratified k-fold (default: {usual.folds})")
    scheme.add_argument(
        "--holdout", type=float, metavar="SHARE", help="a random hold-out instead, such as 0.3"
    )
    scheme.add_argument(
        "--test-rows", action="store_true", help="the data's own test rows instead, as with --test or --first"
    )
    again = parser.add_mutually_exclusive_group()
    again.add_argument(
        "--repeats", type=int, default=usual.repeats, metavar="N", help="with new splits and seeds each time"
    )
    again.add_argument(
        "--seeds", type=int, metavar="N", help="repeat over N seeds, all on the rows that train holds out"
    )
    parser.add_argument("--split-seed", type=int, metavar="N", help="with --seeds, draws the held-out rows")
    parser.add_argument(
        "--seed", type=int, default=usual.seed, metavar="N", help="for the splits and the methods"
    )
    parser.add_argument(
        "--curves",
        type=Path,
        metavar="OUT",
        help="with --seeds or --sweep, save every generation of every fit as .csv",
    )
    add_running_options(parser)
    add_data_options(parser, many=True)


def run(args: argparse.Namespace) -> None:
    workers, progress = checked_workers(args), ConsoleProgress()
    design, (swept, contenders) = _design(args), _contenders(args)
    sources = by_name(open_each(args, progress))
    check_tables(args, sources.values())
    if args.test_rows and (lacking := [name for name, data in sources.items() if data.test is None]):
        raise DataError(f"{lacking[0]} has no test rows of its own.")
    comparison = plan(sources, contenders, design, swept)
    if args.curves:
        _check_curves(args, comparison, [name for data in sources.values() for name in data.files])
    with resumable(comparison):
        carry_out(comparison, sources, workers, progress)
    tables = sheets(comparison)
    if args.json:
        found = {"results": list(_results(comparison)), "ranking": _ranking(comparison)}
        verdicts = {"verdicts": {sheet.title: sheet.caption for sheet in tables}}
        about = {"design": design.values(), "notes": comparison.notes, "warnings": comparison.warnings}
        print_json({**found, **verdicts, **about})
    else:
        print(as_text(tables), end="")
    save_tables(args, tables)
    if args.curves:
        save_sheets(curve_sheets(comparison), args.curves)


def _check_curves(args: argparse.Namespace, comparison: Comparison, inputs: list[str]) -> None:
    if not comparison.has_curves:
        raise SettingError("Curves are recorded only with --seeds or --sweep.")
    if all(each.key in PEERS for each in comparison.contenders):
        raise SettingError("The models from scikit-learn have no generations, and so no curves.")
    if args.curves.resolve() in [path.resolve() for path in args.table]:
        raise SettingError(f"--curves and --table both name {args.curves}. Give each a file of its own.")
    check_destination(args.curves)
    check_not_input(args.curves, inputs)


def _design(args: argparse.Namespace) -> Design:
    if args.seeds is not None:
        return _over_seeds(args)
    if args.split_seed is not None:
        raise SettingError("--split-seed goes with --seeds. Otherwise --seed draws the splits.")
    design = Design(repeats=args.repeats, seed=args.seed)
    if args.folds is not None:
        return design.changed({"scheme": K_FOLD, "folds": args.folds})
    if args.holdout is not None:
        return design.changed({"scheme": HOLD_OUT, "holdout": args.holdout})
    return design.changed({"scheme": OWN_TEST}) if args.test_rows or args.test or args.first else design


def _over_seeds(args: argparse.Namespace) -> Design:
    if args.folds is not None:
        raise SettingError("--seeds keeps one set of held-out rows. With --folds, use --repeats.")
    Design.params()["repeats"].check("The number of seeds", args.seeds)
    design = Design.over_seeds(args.seeds, args.seed, Holdout(split_seed=args.split_seed or 0))
    return design if args.holdout is None else design.changed({"holdout": args.holdout})


def _contenders(args: argparse.Namespace) -> tuple[Sweep | None, list[Contender]]:
    texts = filter(str.strip, ",".join(args.methods).split(","))
    contenders = [Contender.parse(text, args.preset) for text in texts]
    if args.sweep is None:
        return None, contenders
    name, equals, values = args.sweep.partition("=")
    if len(contenders) != 1 or not equals:
        raise SettingError(
            "A sweep takes one method and NAME=VALUES, as in --methods ncl --sweep penalty=0:1:5."
        )
    return sweep(contenders[0], name.strip(), values)


def _results(comparison: Comparison) -> Iterator[dict[str, Any]]:
    """`error` is the error rate or the RMSE, and null where every fold failed."""
    for trial in comparison.trials:
        table = standings(comparison, trial)
        for each in table:
            p = each.p_values
            yield {
                "data": trial.name,
                "method": each.contender.key,
                "label": each.contender.label,
                "rank": place(each, table),
                "error": each.error,
                "interval": each.interval,
                "sd": each.deviation,
                **each.figures,
                "p": {rival.contender.label: p[rival.index] for rival in table if rival.index in p},
                "seconds": each.seconds,
                "folds": [fold and trial.error(fold) for fold in trial.outcomes[each.index]],
                "failures": each.failures,
                "settings": each.contender.settings,
            }


def _ranking(comparison: Comparison) -> dict[str, Any] | None:
    if (ranked := ranking(comparison)) is None:
        return None
    labels = [contender.label for contender in ranked.contenders]
    return {"mean_ranks": dict(zip(labels, ranked.mean_ranks, strict=True)), "p": ranked.p}
