"""The columns of a data frame or an array, each in its own type, for the estimators."""

import datetime
import warnings
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.model.arithmetic import read_column
from workbench.model.schema import Input
from workbench.tables.column import Column, natural_key, spell
from workbench.tables.column_kinds import COLUMN_KINDS, numeric_input
from workbench.tables.dates import holds_dates
from workbench.tables.kinds import guess_kind, mostly_numbers
from workbench.tables.levels import describe_levels, read_levels
from workbench.tables.limits import MAX_CATEGORIES

_FEW = 20  # so many different numbers written as text may be codes of any form


def is_frame(rows: Any) -> bool:
    return isinstance(nw.from_native(rows, pass_through=True), nw.DataFrame)


def frame_columns(frame: Any) -> list[tuple[Array, bool]]:
    """Each column's cells, and whether its type says that it holds categories."""
    columns = nw.from_native(frame, eager_only=True).iter_columns()
    return [(_cells(column), column.dtype in (nw.Categorical, nw.Enum, nw.Boolean)) for column in columns]


def target_cells(y: Any) -> Any:
    """A series as an array in which whole numbers and truth values stay so. Anything else is left alone."""
    series = nw.from_native(y, allow_series=True, pass_through=True)
    if isinstance(series, nw.DataFrame) and series.shape[1] == 1:
        return target_cells(next(series.iter_columns()).to_native())[:, None]
    if not isinstance(series, nw.Series):
        return y
    if (missing := series.is_null().to_numpy()).any():
        raise DataError(f"The target is missing (NaN) in row {missing.argmax() + 1}. Leave such rows out.")
    cells = _cells(series)
    return np.array(cells.tolist()) if cells.dtype == object else cells


def several_targets(y: Any) -> list[tuple[str, Array, Array]]:
    """Where `y` has several columns: each one's name, the rows that have a value, and those values."""
    if is_frame(y):
        frame = nw.from_native(y, eager_only=True)
        columns = [
            (own.name, np.where(own.is_null(), np.nan, np.array(own.to_list(), object)))
            for own in frame.iter_columns()
        ]
    else:
        array = np.asarray(y, object if isinstance(y, list | tuple) else None)
        columns = [("", cells) for cells in array.T] if array.ndim == 2 else []
    targets = []
    for number, (name, cells) in enumerate(columns if len(columns) > 1 else [], 1):
        rows = np.flatnonzero([cell is not None and cell == cell for cell in cells.tolist()])
        name = name if name and isinstance(name, str) else f"target{number}"
        if not len(rows):
            raise DataError(f"The target {name!r} has no values.")
        targets.append((name, rows, np.array(cells[rows].tolist())))
    return targets


def check_cells(name: str, cells: Array) -> None:
    """Refuse what is no real number, date or category."""
    kinds = set(map(type, cells)) if cells.dtype == object else {cells.dtype.type}
    if any(issubclass(kind, datetime.timedelta | np.timedelta64) for kind in kinds):
        raise DataError(
            f"Column {name!r} holds durations. Turn it into numbers, such as days, or leave it out."
        )
    if any(issubclass(kind, complex | np.complexfloating) for kind in kinds):
        raise DataError(f"Column {name!r} holds complex numbers. Give their parts a column each.")
    if cells.dtype == object:
        cells = np.array([cell if isinstance(cell, float) else 0.0 for cell in cells])
    if cells.dtype.kind == "f" and (infinite := np.isinf(cells)).any():
        raise DataError(f"Column {name!r}, row {infinite.argmax() + 1}: infinity cannot be an input.")


def describe_input(name: str, cells: Array, categorical: bool) -> Input:
    """Numbers are numbers, and text is categories or dates. A mixture is judged as a table's column is."""
    if cells.dtype.kind in "fiub" and not categorical:
        return numeric_input(name, cells)
    cells = cells.astype(str) if cells.dtype.kind == "M" else cells
    # Against no categories, `read_column` tells just the missing values from the rest.
    present = cells[~np.isnan(read_column(name, cells, ()))].tolist()
    column = Column.from_texts(name, map(_label, present))
    typed = bool(present) and isinstance(present[0], datetime.date)
    if (typed or not categorical) and len(column.words) and holds_dates(column):
        COLUMN_KINDS["date"].check(column)
        return COLUMN_KINDS["date"].describe(column, np.arange(len(column)))
    if not categorical:
        if present and all(isinstance(cell, str) for cell in present):
            _check_not_measurements(column, marked="?" in map(str, cells))
        elif guess_kind(column, "input") == "numeric":
            return numeric_input(name, column.numbers)
    if len(column.labels) > MAX_CATEGORIES:
        raise DataError(
            f"Column {name!r} has {len(column.labels):,} categories, and the limit is {MAX_CATEGORIES:,}. "
            "Leave it out, or convert it if it holds numbers."
        )
    return Input(name, "categorical", tuple(sorted(column.labels, key=natural_key)))


def _cells(series: "nw.Series[Any]") -> Array:
    if series.dtype.is_float() or series.dtype.is_integer():
        return np.asarray((series.cast(nw.Float64) if series.null_count() else series).to_numpy())
    # Any other conversion turns whole numbers into floats where a value is missing, even in an interval.
    native = series.to_native()
    pandas_category = series.implementation.is_pandas() and native.dtype == "category"
    return np.fromiter(native.astype(object) if pandas_category else series.to_list(), object, len(series))


def _label(cell: Any) -> str:
    return spell(cell) if isinstance(cell, float) else str(cell).strip()


def _check_not_measurements(column: Column, marked: bool) -> None:
    """A stray word or a `?` makes pandas read measurements as text. As categories, they would be lost."""
    if column.distinct <= _FEW or not mostly_numbers(column):
        return
    if marked or len(column.words) or np.any(column.numbers % 1 > 0):
        raise DataError(
            f"Column {column.name!r} is text, but looks like measurements. Convert it to numbers, "
            "or give it a data frame's category type if it holds codes."
        )


def group_codes(groups: Any, rows: int) -> Array:
    """A number for each row's group label, or NaN where it is missing."""
    labels = np.asarray(groups, object).reshape(-1)
    if len(labels) != rows:
        raise DataError(f"groups has {len(labels):,} labels for {rows:,} rows.")
    texts = (str(label) for label in labels)
    return Column.from_texts(
        "groups", ("" if t in ("None", "nan", "<NA>", "NaT") else t for t in texts)
    ).codes


def noise_of(noise: Any, rows: int) -> Array:
    """A standard deviation for each row, from one for all or one each. NaN leaves it unknown."""
    try:
        values = np.broadcast_to(np.asarray(noise, np.float64).reshape(-1), rows)
    except (TypeError, ValueError):
        values = np.array([-1.0])
    if (values < 0).any() or np.isinf(values).any():
        raise DataError(
            f"noise must be a standard deviation of 0 or more, or one for each of the {rows} rows."
        )
    return values.copy()


def fidelity_of(hard: Any, rows: int) -> Array:
    """Each row's level, from flags, numbers or labels. An ordered category type states their order."""
    cells = np.asarray(hard, object).reshape(-1)
    texts = [_label(cell) for cell in cells.tolist()]
    if len(cells) != rows or {"None", "nan", "<NA>", ""} & set(texts):
        raise DataError(f"hard must be true or false, or a level of fidelity, for each of the {rows} rows.")
    column, kind = Column.from_texts("hard", texts), getattr(hard, "dtype", None)
    order = [_label(each) for each in getattr(kind, "categories", ())] * bool(getattr(kind, "ordered", False))
    advice = "To say which are hard, pass true and false, or an ordered pandas Categorical."
    try:
        levels = read_levels(column, [label for label in order if label in (*column.labels, order[-1])])
    except DataError as error:
        raise DataError(f"{str(error).rsplit('. ', 1)[0].removesuffix('.')}. {advice}") from None
    if levels.by_counts:
        told = describe_levels(column, levels.of(column))
        warnings.warn(f"The rarest label is taken as hard. {told} {advice}", stacklevel=4)
    return levels.of(column)
