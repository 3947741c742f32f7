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
from workbench.tables.reading.reader import read_table
from workbench.tables.request import Request
from workbench.tables.roles import Role
from workbench.tables.table import Table
from workbench.text import listed


def hard_flags(data: Dataset) -> Array:
    return np.zeros(len(data), bool) if data.hard is None else data.hard


def mark(data: Dataset, rows: Array, hard: bool = True) -> Dataset:
    flags = hard_flags(data).copy()
    flags[rows] = hard
    return _with_flags(data, flags)


def used_columns(data: Dataset) -> list[int]:
    """The columns that a sample needs: the inputs, then the target."""
    return data.inputs + data.having("target")


def add_sample(data: Dataset, texts: Mapping[int, str]) -> Dataset:
    """With a hard sample as its last row, from a text for each of the `used_columns`."""
    columns = []
    for index in used_columns(data):
        name, text = data.table.names[index], texts.get(index, "").strip()
        if not text:
            raise DataError(f"Give a value for {name!r}.")
        if data.kinds[index] == "numeric" and np.isnan(plain_number(text)):
            raise DataError(f"{name!r} takes a number such as 1.5, not {text!r}.")
        columns.append(Column.from_texts(name, [text]))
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
    flags, test = (None if mask is None else mask[kept] for mask in (data.hard_flags, data.test))
    files = {name: own[kept] for name, own in data.hard_files.items()}
    return replace(data, table=data.table.take(kept), hard_flags=flags, test=test, hard_files=files)


def join(data: Dataset, hard: Table) -> Dataset:
    """With the rows of `hard` below, marked hard. The two may differ in columns that are not used."""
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
    return _with_flags(joined, np.append(hard_flags(data), np.ones(len(hard), bool)))


def join_file(data: Dataset, path: Path, request: Request, progress: Progress = silent) -> Dataset:
    """With the rows of a file as hard samples, in place of any that it gave before."""
    hard = read_table(path, request.options, progress)
    files = dict(data.hard_files)
    present_first = sorted(files, key=lambda name: not Path(name).exists())
    if earlier := next((name for name in present_first if is_same_file(name, path)), None):
        rows = np.flatnonzero(files.pop(earlier))
        data = remove_rows(replace(data, hard_files=files), rows)
    elif any(name and Path(name).exists() and path.samefile(name) for name in (*request.paths, request.test)):
        raise DataError(f"The table was read from {path.name}, so it has those rows already.")
    joined = join(data, hard)
    own = np.arange(len(joined)) >= len(data)
    return replace(joined, hard_files={**joined.hard_files, str(path.resolve()): own})


def join_files(data: Dataset, paths: Sequence[Path], progress: Progress = silent) -> Dataset:
    """As `join_file`, for a table that is open. The files are read as it was."""
    joined, origin = data, data.origin
    request = origin.request if origin else Request()
    if request.hard_file and not data.hard_files and any(is_same_file(request.hard_file, p) for p in paths):
        raise DataError(
            f"The table has rows from {Path(request.hard_file).name} already, and the project does not say "
            "which. Open the table's file again, and then the hard file."
        )
    for path in paths:
        joined = join_file(joined, path, request, progress)
    only_file = len(joined.hard_files) == 1 and (data.hard_files or not request.hard_file)
    if origin and only_file and not data.edited:
        # So that reading again, and a copied command line, take the hard file too.
        request = replace(request, hard_file=str(paths[0].absolute()))
        return joined.opened_by(replace(origin, request=request))
    return joined


def is_same_file(earlier: str | Path, path: Path) -> bool:
    """Also where the file has been moved, as when it comes with a project from another machine."""
    if Path(earlier).exists():
        return path.exists() and path.samefile(earlier)
    return PureWindowsPath(earlier).name == path.name  # which knows both kinds of slash


def flag_column(name: str, flags: Array) -> Column:
    return Column.from_texts(name, np.where(flags, "hard", "soft").tolist())


def _with_flags(data: Dataset, flags: Array) -> Dataset:
    """A column of hard flags is rewritten too, so the table never shows other flags than are in force."""
    columns = tuple(
        flag_column(column.name, flags) if role == "hard" else column
        for column, role in zip(data.table.columns, data.roles, strict=True)
    )
    return replace(data, table=replace(data.table, columns=columns)).with_hard_flags(flags)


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
