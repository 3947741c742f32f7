"""`predict MODEL DATA`: one row of output for each row or picture, in order."""

import argparse
import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from workbench.atomic import check_not_input
from workbench.cli.data_options import add_read_options, read_options
from workbench.cli.export import add_level, add_mirror, add_strangers, model_at_level
from workbench.cli.output import ConsoleProgress, note, print_json, with_flags
from workbench.data.opening import Request, open_data
from workbench.errors import DataError
from workbench.evaluation.biometrics import score_folder, scored_columns
from workbench.evaluation.exploring.explained import explained
from workbench.evaluation.exploring.space import summary_of
from workbench.evaluation.multi_target import predict_all
from workbench.export.columns import check_destination, columns_of, inert, save_columns, write_csv
from workbench.model.model import Model
from workbench.model.multi_target import AnyModel
from workbench.pictures.identification import identify, identify_path
from workbench.pictures.image_set import ImageSet
from workbench.pictures.reading import is_picture
from workbench.progress import Progress
from workbench.project.result import carried_score
from workbench.tables.column import Column
from workbench.tables.dataset import Dataset
from workbench.tables.matching.columns import Matching, find_columns, match_columns
from workbench.tables.matching.new_rows import read_new_rows

_Outcome = tuple[Sequence[Column], list[str], dict[str, Any]]  # the columns, the notes and the scores


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", type=Path, help="a saved model")
    parser.add_argument(
        "data", metavar="DATA", help="a table, a picture, an image folder or an example's name"
    )
    parser.add_argument("--out", metavar="FILE", type=Path, help="save as .csv or .xlsx instead of printing")
    parser.add_argument("--json", action="store_true", help="print one object: rows, notes and scores")
    parser.add_argument(
        "--explain", action="store_true", help="add a baseline, and each input's effect as a Shapley value"
    )
    add_level(parser)
    add_strangers(parser)
    add_mirror(parser)
    columns = parser.add_argument_group(
        "columns", "They are matched by name or, without a header, by position. These options overrule that."
    )
    columns.add_argument(
        "--inputs",
        metavar="COLUMNS",
        help="the columns of the model's inputs, in its order: names, numbers or ranges, as 2-5,age",
    )
    columns.add_argument(
        "--target",
        action="append",
        default=[],
        metavar="COLUMN",
        help="the column of true answers, to score against; repeat it for each of several targets",
    )
    add_read_options(parser)


def run(args: argparse.Namespace) -> None:
    if args.out:
        check_not_input(args.out, [args.model, args.data])
        check_destination(args.out)
    model, progress = model_at_level(args), ConsoleProgress()
    pictures = model.schema.picture
    if args.explain:
        summary_of(model.parts[0])  # to refuse before any work
    columns, notes, scores = (
        _pictures(model.parts[0], args, progress) if pictures else _rows(model, args, progress)
    )
    notes += carried_score(model)
    for text in notes:
        note(f"note: {text}")
    if args.out:
        save_columns(columns, args.out, progress)
    if args.json:
        cells = zip(*map(_json_cells, columns), strict=True)
        rows = [dict(zip((column.name for column in columns), row, strict=True)) for row in cells]
        print_json({"rows": rows, "notes": notes, "scores": scores})
    elif not args.out:
        write_csv(columns, sys.stdout, progress)
        if any(inert(label) != label for target in model.schema.targets for label in target.labels):
            note(
                "note: Labels that a spreadsheet would run start with an apostrophe; --json gives them bare."
            )


def _rows(model: AnyModel, args: argparse.Namespace, progress: Progress) -> _Outcome:
    if args.mirror:
        raise DataError("This model takes the rows of a table, and --mirror is for pictures.")
    matching = _matching(model, args, progress)
    if args.inputs or args.target:
        table = matching.table
        if not args.inputs and matching.obstacle:
            raise DataError(matching.obstacle)
        inputs = find_columns(table, args.inputs) if args.inputs else matching.inputs
        named = [at if matching.basis == "name" and at not in inputs else None for at in matching.targets]
        matching = matching.chosen(inputs, *(map(table.find, args.target) if args.target else named))
    result = predict_all(model, matching, progress)
    notes = [matching.description, *result.notes, result.about_interval, *result.verdict.splitlines()]
    effects = explained(result, matching, progress) if args.explain else None
    notes += [effects.note] if effects else []
    return (effects or result).columns, [with_flags(text) for text in notes if text], result.figures


def _matching(model: AnyModel, args: argparse.Namespace, progress: Progress) -> Matching:
    path = Path(args.data).expanduser()
    if path.exists() and not path.is_dir() and not is_picture(path):
        return read_new_rows([path], model.schema, read_options(args), progress)
    data = open_data(Request([args.data], read_options(args)), progress)
    if not isinstance(data, Dataset):
        raise DataError(f"This model takes the rows of a table, and {args.data} holds pictures.")
    return match_columns(data.table, model.schema)


def _pictures(model: Model, args: argparse.Namespace, progress: Progress) -> _Outcome:
    if args.inputs or args.target:
        raise DataError("This model takes pictures, so there are no columns to choose.")
    path = Path(args.data).expanduser()
    if path.is_dir() or is_picture(path):
        found = identify_path(model, path, progress, args.mirror)
    elif not path.exists() and isinstance(data := open_data(Request([args.data]), progress), ImageSet):
        found = identify(model, data, progress, args.mirror)
    else:
        raise DataError(f"This model takes pictures, and {args.data} is neither a picture nor a folder.")
    notes = [f"Skipped {name}: {reason}." for name, reason in found.skipped] + found.model.notes
    if not args.mirror and any(match.doubt for match in found.matches):
        notes.append("For pictures that may show the other ear, --mirror tries each one both ways.")
    score = score_folder(found)
    return (
        columns_of(scored_columns(found, score)),
        notes + (score.lines if score else []),
        score.figures if score else {},
    )


def _json_cells(column: Column) -> list[Any]:
    if column.values is None and column.typed is None:
        return [None if math.isnan(number) else number for number in column.cells.tolist()]
    return column.texts()
