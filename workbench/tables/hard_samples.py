"""Edits to a table's hard and soft samples. Each makes a new `Dataset`, so that it can be undone."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.progress import Progress, silent
from workbench.tables.column import Column, plain_number
from workbench.tables.dataset import Dataset
from workbench.tables.kinds import guess_kind
from workbench.tables.levels import HARD, MOST_LEVELS, level_names
from workbench.tables.reading.reader import read_table
from workbench.tables.request import Request
from workbench.tables.roles import Role
from workbench.tables.table import Table
from workbench.text import listed


def hard_flags(data: Dataset) -> Array:
    return np.zeros(len(data), bool) if data.hard is None else data.hard


def fidelity(data: Dataset) -> Array:
    return np.zeros(len(data), np.int8) if data.fidelity is None else data.fidelity


def mark(data: Dataset, rows: Array, hard: bool = True) -> Dataset:
    flags = hard_flags(data).copy()
    flags[rows] = hard
    return _with_fidelity(data, fidelity(data.with_hard_flags(flags)), data)


def used_columns(data: Dataset) -> list[int]:
    """The columns that a sample needs: the inputs, then the target."""
    return data.inputs + data.having("target")


def add_sample(data: Dataset, texts: Mapping[int, str]) -> Dataset:
    """With a hard sample as its last row, from a text for each input and for at least one target."""
    columns, targets = [], data.having("target")
    spared = targets if any(texts.get(index, "").strip() for index in targets) else []
    for index in used_columns(data):
        name, text = data.table.names[index], texts.get(index, "").strip()
        if not text and index in spared:
            columns.append(Column.from_numbers(name, [np.nan]))
            continue
        if not text:
            raise DataError(f"Give a value for {name!r}.")
        if data.kinds[index] == "numeric" and np.isnan(plain_number(text)):
            raise DataError(f"{name!r} takes a number such as 1.5, not {text!r}.")
        columns.append(Column.from_texts(name, [text]))
    for index in (index for index in data.having("noise") if texts.get(index, "").strip()):
        if not 0 <= plain_number(text := texts[index].strip()) < np.inf:
            raise DataError(f"{data.table.names[index]!r} takes a number of 0 or more, not {text!r}.")
        columns.append(Column.from_texts(data.table.names[index], [text]))
    return join(data, Table("The new sample", tuple(columns)))


def move_sample(data: Dataset, row: int, values: Mapping[int, float]) -> Dataset:
    """With new numbers in some columns of one row."""
    order = np.arange(len(data))
    order[row] = len(data)
    columns = list(data.table.columns)
    for index, value in values.items():
        columns[index] = Column.stack([columns[index], Column.from_numbers("", [value])]).take(order)
    return replace(data, table=replace(data.table, columns=tuple(columns)))


def remove_rows(data: Dataset, rows: Array) -> Dataset:
    kept = np.delete(np.arange(len(data)), rows)
    if not len(kept):
        raise DataError("That would remove every row.")
    return _taken(data, kept)


def _taken(data: Dataset, rows: Array) -> Dataset:
    """Each row keeps its level, though the labels that are left might be read otherwise."""
    test = None if data.test is None else data.test[rows]
    files = {name: own[rows] for name, own in data.hard_files.items()}
    taken = replace(data, table=data.table.take(rows), test=test, hard_files=files)
    return taken if data.fidelity is None else taken.with_fidelity(data.fidelity[rows])


def join(data: Dataset, hard: Table, level: int = HARD) -> Dataset:
    """With the rows of `hard` below, at this level. The two may differ in columns that are not used."""
    hard = _named_like(hard, data)
    lacking = [name for j in used_columns(data) if (name := data.table.names[j]) not in hard.names]
    extra = [column for column in hard.columns if column.name not in data.table.names]
    if lacking:
        instead = f" It has {listed([repr(column.name) for column in extra])} instead." if extra else ""
        raise DataError(
            f"{hard.name} lacks columns of {data.name}: {listed([repr(name) for name in lacking])}.{instead} "
            "Give them the same names in both files, or ignore them."
        )
    for index in used_columns(data):
        if data.kinds[index] == "numeric":
            hard.columns[hard.find(data.table.names[index])].check_numbers(f"It is in {hard.name}.")
    names = [*data.table.names, *(column.name for column in extra)]
    table = _padded(data.table, names).stack(_padded(hard, names))
    why = f"Only {hard.name} has it."
    ignored: Role = "ignored"
    joined = replace(
        data,
        table=replace(table, named=data.table.named),
        roles=data.roles + (ignored,) * len(extra),
        kinds=data.kinds + tuple(guess_kind(column, ignored) for column in extra),
        test=None if data.test is None else np.append(data.test, np.zeros(len(hard), bool)),
        reasons={**data.reasons, **dict.fromkeys(range(len(data.roles), len(names)), why)},
        hard_files={name: np.pad(own, (0, len(hard))) for name, own in data.hard_files.items()},
    )
    return _with_fidelity(joined, np.append(fidelity(data), np.full(len(hard), level)), data)


def join_file(
    data: Dataset, path: Path, request: Request, progress: Progress = silent, hard: bool = True
) -> Dataset:
    """With a file's rows in place of any that it gave before: hard, or as the highest level of soft ones."""
    table, level = read_table(path, request.options, progress), HARD
    files = dict(data.hard_files)
    present_first = sorted(files, key=lambda name: not Path(name).exists())
    if earlier := next((name for name in present_first if is_same_file(name, path)), None):
        rows = np.flatnonzero(files.pop(earlier))
        level = int(fidelity(data)[rows].min(initial=HARD))
        data = remove_rows(replace(data, hard_files=files), rows)
    elif any(name and Path(name).exists() and path.samefile(name) for name in (*request.paths, request.test)):
        raise DataError(f"The table was read from {path.name}, so it has those rows already.")
    if not hard and level == HARD:
        soft = np.unique(fidelity(data)[~hard_flags(data)])
        level = int(soft.max(initial=0)) + 1
        if len(soft) + 2 > MOST_LEVELS:
            raise DataError(f"There may be at most {MOST_LEVELS} levels of fidelity.")
    joined = join(data, table, HARD if hard else level)
    own = np.arange(len(joined)) >= len(data)
    return replace(joined, hard_files={**joined.hard_files, str(path.resolve()): own})


def join_files(
    data: Dataset, paths: Sequence[Path], progress: Progress = silent, hard: bool = True
) -> Dataset:
    """As `join_file`, for a table that is open. The files are read as it was."""
    joined, origin = data, data.origin
    request = origin.request if origin else Request()
    if request.hard_file and not data.hard_files and any(is_same_file(request.hard_file, p) for p in paths):
        raise DataError(
            f"The table has rows from {Path(request.hard_file).name} already, and the project does not say "
            "which. Open the table's file again, and then the hard file."
        )
    for path in paths:
        joined = join_file(joined, path, request, progress, hard)
    if origin is None or data.edited or (request.hard_file and not data.hard_files):
        return joined
    levels = {name: int(fidelity(joined)[own].max(initial=0)) for name, own in joined.hard_files.items()}
    names = sorted(levels, key=levels.__getitem__)
    lower = [name for name in names if levels[name] != HARD]
    if len(names) > len(lower) + 1:
        return joined
    # So that reading again, and a copied command line, take these files too, and give the same order of rows.
    places = sum(
        (at * joined.hard_files[name] for at, name in enumerate(names, 1)), np.zeros(len(joined), int)
    )
    request = replace(request, hard_file=None if names == lower else names[-1], level_files=tuple(lower))
    return _taken(joined, np.argsort(places, kind="stable")).opened_by(replace(origin, request=request))


def is_same_file(earlier: str | Path, path: Path) -> bool:
    """Also where the file has been moved, as when it comes with a project from another machine."""
    if Path(earlier).exists():
        return path.exists() and path.samefile(earlier)
    return PureWindowsPath(earlier).name == path.name  # which knows both kinds of slash


def _with_fidelity(data: Dataset, levels: Array, before: Dataset) -> Dataset:
    """A hard column is rewritten too, in the labels that it had `before`, to show what is in force."""
    columns = list(data.table.columns)
    for index in data.having("hard"):
        old, column = fidelity(before), before.table.columns[index]
        labels = {old[row]: column.text(row) for row in np.unique(old, return_index=True)[1]}
        texts = (
            map(labels.get, levels, level_names(levels)) if set(levels) <= set(old) else level_names(levels)
        )
        columns[index] = Column.from_texts(column.name, texts)
    return replace(data, table=replace(data.table, columns=tuple(columns))).with_fidelity(levels)


def _named_like(table: Table, data: Dataset) -> Table:
    """Under the names of `data`: by position without a header, and otherwise whatever the letters' case."""
    own = data.table.names
    if table.named and (data.table.named or set(table.names) <= set(own)):
        spelling = {name.casefold(): name for name in own if name not in table.names}
        names = [name if name in own else spelling.pop(name.casefold(), name) for name in table.names]
    elif len(table.columns) == len(own):
        names = list(own)
    else:
        raise DataError(
            f"{table.name} has {len(table.columns)} columns and {data.name} has {len(own)}. "
            "Without a header in both, they need the same columns in the same order."
        )
    columns = tuple(replace(column, name=name) for column, name in zip(table.columns, names, strict=True))
    return replace(table, columns=columns)


def _padded(table: Table, names: list[str]) -> Table:
    """With just the columns `names`, empty where the table has none."""
    own = dict(zip(table.names, table.columns, strict=True))
    empty = np.full(len(table), np.nan)
    columns = tuple(own[name] if name in own else Column.from_numbers(name, empty) for name in names)
    return replace(table, columns=columns, named=True)
