"""`train`: one run, as the window makes it, scored on held-out rows, refitted and saved."""

import argparse
import math
from pathlib import Path
from typing import Any

from workbench.cli.data_options import add_data_options, open_from
from workbench.cli.output import ConsoleProgress, note, print_json, with_flags
from workbench.errors import DataError, SettingError
from workbench.evaluation.fitting import Recipe
from workbench.evaluation.splits import Holdout
from workbench.methods.registry import BASELINES, FOR_HARD_SAMPLES, METHODS, PRESELECTED, QUICK, find_method
from workbench.model.multi_target import gathered
from workbench.params import PRESETS
from workbench.progress import Progress
from workbench.project.control import Control
from workbench.project.deciding import ask
from workbench.project.more import longer
from workbench.project.multi_target import AnyRun, again, planned, train_all
from workbench.project.project import obstacle, unnamed_method, with_preset, with_typed
from workbench.project.result import position, provenance, remarks, run_warnings, score_lines, score_warnings
from workbench.project.run import Run
from workbench.saving import EXPORT_SUFFIXES, check_destination, check_kind, write_model
from workbench.storage.container import PROJECT, format_of
from workbench.storage.repeat import stored_run
from workbench.tables.column import plain_number

_SPLIT_OPTIONS = {"holdout": "SHARE", "split_seed": "N"}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--out",
        required=True,
        type=Path,
        metavar="MODEL",
        help=f"the model file (.ewm) to write, or {EXPORT_SUFFIXES}",
    )
    add(
        "--method",
        metavar="KEY",
        help=f"{', '.join(METHODS)}; a baseline: {', '.join(BASELINES)}; or a plug-in "
        f"(default: {PRESELECTED}; {QUICK.key} for pictures, the paper preset or a setting only it has; "
        f"{FOR_HARD_SAMPLES.key} where some samples are hard)",
    )
    add("--preset", choices=PRESETS, help="paper is the method as published")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="change a setting; may be repeated")
    add(
        "--seed",
        type=int,
        metavar="N",
        help="the same rows, settings and seed give the same model (default: 0)",
    )
    for name, metavar in _SPLIT_OPTIONS.items():
        spec = Holdout.params()[name]
        add(f"--{name.replace('_', '-')}", metavar=metavar, help=f"{spec.help} (default: {spec.default})")
    add(
        "--no-refit", action="store_true", help="keep the scored model, instead of training again on all rows"
    )
    add(
        "--threshold",
        action="append",
        default=[],
        metavar="LABEL=P",
        help="of two classes, give LABEL wherever its probability is at least P (default: the likeliest)",
    )
    add(
        "--miss-cost",
        action="append",
        default=[],
        metavar="LABEL=N",
        help="choose the threshold on out-of-fold predictions, where missing a LABEL costs N false alarms",
    )
    add(
        "--stop-after",
        default="0",
        metavar="N",
        help="stop after generation N, as Stop would; N,N gives each target its own",
    )
    add("--run", dest="number", type=int, metavar="N", help="where DATA is a project, the run to repeat")
    add("--more", type=int, metavar="N", help="with --run, go on from where it ended, for N more generations")
    add("--json", action="store_true", help="print the result as one JSON object")
    add_data_options(parser)


def run(args: argparse.Namespace) -> None:
    check_destination(args.out, [*args.data, *args.stack, *args.level_file, args.test, args.hard_file])
    progress = ConsoleProgress()
    result = _stored(args) if format_of(args.data[0]) is PROJECT else _planned(args, progress)
    check_kind(args.out.suffix.lower(), result.parts[0].data.kind)
    train_all(
        result,
        Control(progress),
        lambda run: progress(position(run, len(run.records), live=True).capitalize()),
    )
    assert result.model is not None
    remark = write_model(result.model, args.out)
    if args.json:
        print_json(_as_json(result) | {"model": str(args.out)})
    else:
        print("\n\n".join(_as_text(part, len(result.parts) > 1) for part in result.parts))
    note(f"Wrote {args.out}. {remark}".strip())


def _stored(args: argparse.Namespace) -> AnyRun:
    configure(parser := argparse.ArgumentParser())
    bare = vars(parser.parse_args(["--out", "", ""])) | {"data": args.data[:1]}
    chosen = {name for name, value in bare.items() if getattr(args, name) != value}
    if chosen - {"out", "json", "more"} != {"number"}:
        raise SettingError(
            "A project's run is repeated as it was stored. Give --run N, and no other setting."
        )
    stored = stored_run(args.data[0], args.number)
    return again(stored, args.number) if args.more is None else longer(stored, args.number, args.more)


def _planned(args: argparse.Namespace, progress: Progress) -> AnyRun:
    if args.number is not None:
        raise SettingError(f"--run repeats a run of a project, and {args.data[0]} is not a project.")
    if args.more is not None:
        raise SettingError(f"--more goes on from a run of a project, and {args.data[0]} is not a project.")
    if not all(text.strip().isdecimal() for text in args.stop_after.split(",")):
        raise SettingError(f"--stop-after must be 1 or more, not {args.stop_after}.")
    stops = list(map(int, args.stop_after.split(",")))
    typed = dict(map(_assignment, args.set))
    given = {name: text for name in _SPLIT_OPTIONS if (text := getattr(args, name)) is not None}
    holdout = Holdout(refit=not args.no_refit).parsed(given)
    named = args.method and find_method(args.method)
    data = open_from(args, progress)
    # Hard flags that were asked for must not be ignored without a word.
    marked = args.hard or args.hard_file or args.level_file
    method = named or (FOR_HARD_SAMPLES if marked else unnamed_method(data, args.preset, typed))
    if args.preset and not args.features:
        data = with_preset(data, args.preset)
    data, settings = with_typed(data, method.settings.preset(args.preset or "default"), typed)
    if reason := obstacle(method, data):
        raise DataError(reason)
    if data.hard is not None and data.hard.any() and not method.needs_marks:
        note(f"warning: {method.key} treats hard and soft samples alike. {FOR_HARD_SAMPLES.key} does not.")
    recipe = Recipe(method, settings, args.seed or 0)
    result = planned(data, recipe, holdout, stop=stops if len(stops) > 1 else stops[0])
    ask(result.parts, map(_by_label, args.threshold), map(_by_label, args.miss_cost))
    return result


def _by_label(text: str) -> tuple[str, float]:
    """A label may itself hold an equals sign, as in <=50K."""
    label, equals, value = text.rpartition("=")
    if not equals or math.isnan(number := plain_number(value.strip())):
        raise SettingError(f"--threshold and --miss-cost take LABEL=NUMBER, such as yes=0.2, not {text!r}.")
    return label.strip(), number


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise SettingError(f"--set takes NAME=VALUE, not {text!r}.")
    return name.strip().replace("-", "_"), value


def _as_text(result: Run, named: bool) -> str:
    what = result.data.name + f", target {result.data.target.name}" * named
    lines = [f"{result.recipe.label} on {what}: {len(result.split.train):,} training rows."]
    if (own := result.own_score) and len(own.rows) > 1:
        lines += [f"{own.title}:", *(f"  {a:<17}{error:>10.4g}  {b}" for a, error, b in own.rows)]
    return "\n".join(
        [*lines, *score_lines(result), *score_warnings(result), *remarks(result), provenance(result)]
    )


def _as_json(result: AnyRun) -> dict[str, Any]:
    """With several targets, whatever is a target's own is given by its name."""
    own, first = {part.data.target.name: _part_as_json(part) for part in result.parts}, result.parts[0]
    return {
        "data": result.data.name,
        "target": list(own) if len(own) > 1 else first.data.target.name,
        **result.recipe.as_json(),
        "split": first.split.kind(first.data),
        **gathered(own),
    }


def _part_as_json(result: Run) -> dict[str, Any]:
    assert result.model is not None
    card, threshold = result.model.card, result.model.threshold
    return {
        "task": result.data.target.task,
        "training_rows": len(result.split.train),
        "holdout_rows": len(result.split.test),
        "generations": len(result.records),
        "kept_generation": result.kept,
        "error": result.error,
        "scores": result.scores,
        **{name: card.get(name) for name in ("range", "baseline", "rare", "scored_on", "refitted")},
        "threshold": threshold and [result.data.target.labels[threshold.positive], threshold.probability],
        "model_rows": card["training_rows"],
        "summary": result.summary,
        "left_out": result.own_score and result.own_score.as_json(),
        "warnings": list(map(with_flags, run_warnings(result))),
        "seconds": round(result.seconds, 3),
    }
