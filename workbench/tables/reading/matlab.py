"""MATLAB's .mat files, through SciPy. Variables with the same number of samples stand side by side."""

import re
import struct
import warnings
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError, Message, Option
from workbench.progress import Progress
from workbench.tables.column import spell
from workbench.tables.limits import check_size
from workbench.tables.reading.matlab_elements import check_elements
from workbench.tables.reading.options import Findings, ReadOptions
from workbench.tables.reading.typed import number_column, text_column, typed_table
from workbench.tables.table import Column, Table, generated_name
from workbench.text import listed

_SPLIT = re.compile(
    r"_?(?<![A-Za-z]{2})(train(?:ing)?|test|val(?:id(?:ation)?)?)(?![a-z]{2})_?", re.IGNORECASE
)
_TARGET = re.compile(r"[yt]|gnd|.*(targets?|labels?|class(es)?|outputs?)", re.IGNORECASE)


def read_matlab(
    name: str, file: BinaryIO, options: ReadOptions, found: Findings, progress: Progress
) -> Table:
    variables, unusable = _load(file)
    if not variables:
        raise DataError(
            "It holds no matrix or vector. Save a table or a dataset from MATLAB with writetable, as CSV."
        )
    variables = _upright(variables)
    groups = _groups(variables)
    found.sheets = tuple(", ".join(group) for group in groups)
    chosen = _chosen(options.sheet, groups, variables)
    found.used["sheet"] = ", ".join(chosen)
    check_size(len(variables[chosen[0]]), sum(variables[key].shape[1] for key in chosen))
    others = {key: matrix for key, matrix in variables.items() if key not in chosen}
    columns: list[Column] = []
    for key in chosen:
        for own, cells in zip(_names(key, variables[key], others), variables[key].T, strict=True):
            progress()
            columns.append(text_column(own, cells) if cells.dtype.kind in "OU" else number_column(own, cells))
    if len({column.name for column in columns}) < len(columns):
        raise DataError(
            f"{listed(chosen)} would give two columns one name. Choose among them.", Option("sheet")
        )
    # The name of a lone matrix says nothing of its columns, which are then matched by their order.
    bare = len(chosen) == 1 and columns[0].name in (_stem(chosen[0]), f"{_stem(chosen[0])}1")
    if bare:
        columns = [replace(column, name=generated_name(j), nameless=True) for j, column in enumerate(columns)]
    also = Message(f"This is {listed(chosen)}. It also holds {listed([*others])}.", Option("sheet"))
    left_out = f"Left out, being no vector or matrix: {listed(unusable)}."
    notes = [also] * bool(others) + [left_out] * bool(unusable)
    return replace(typed_table(name, columns, options, found, notes), named=not bare)


def _load(file: BinaryIO) -> tuple[dict[str, Array], list[str]]:
    """The variables and structure fields that are vectors or matrices, and the names of the rest."""
    from scipy.io import matlab

    try:
        check_elements(file)
        with warnings.catch_warnings(action="ignore"):  # of a repeated name
            content = matlab.loadmat(file)
    except (
        matlab.MatReadError,
        zlib.error,
        struct.error,
        TypeError,
        LookupError,
        ArithmeticError,
        NameError,
        RecursionError,
    ) as error:
        raise ValueError(error) from error
    matrices = {key: _matrix(value) for key, value in _flattened(content)}
    usable = {key: matrix for key, matrix in matrices.items() if matrix is not None}
    return usable, [key for key in matrices if key not in usable]


def _flattened(content: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in content.items():
        if key.startswith("__"):
            continue
        if type(value) is np.ndarray and value.dtype.names and value.size == 1:
            yield from _flattened({f"{key}.{field}": value[field].item() for field in value.dtype.names})
        else:
            yield "a table or other object" if key == "None" else key, value


def _matrix(value: Any) -> Array | None:
    """Numbers or texts in two dimensions, with more than one cell."""
    from scipy import sparse

    if sparse.issparse(value):
        check_size(max(value.shape), min(value.shape))
        value.check_format()  # a wrong index would crash the process
        value = value.toarray()
    if type(value) is not np.ndarray or value.size < 2:
        return None
    if value.dtype.kind == "U":  # a character matrix, with a text in each row
        return value.reshape(-1, 1)
    if value.ndim != 2:
        return None
    if value.dtype.kind == "O":
        if all(type(x) is np.ndarray and x.size < 2 and x.dtype.kind in "biufU" for x in value.flat):
            items = (cell.item() if cell.size else "" for cell in value.flat)
            texts = [item if isinstance(item, str) else spell(item) for item in items]
            return np.array(texts, object).reshape(value.shape)
        return None
    return value if value.dtype.kind in "biuf" else None


def _upright(variables: dict[str, Array]) -> dict[str, Array]:
    """With a row for each sample. The neural-network toolbox has a column for each, in inputs and targets."""
    rows, width = max(variables.values(), key=np.size).shape
    sides = Counter(side for m in variables.values() if m.dtype.kind in "biuf" for side in set(m.shape))
    texts = {m.size for m in variables.values() if m.dtype.kind in "OU"}
    turned = width > rows and sides[width] + (width in texts and rows in texts) > sides[rows]
    samples = width if turned else rows

    def is_turned(matrix: Array) -> bool:
        high, wide = matrix.shape
        return bool(high == 1 or (high != samples and (wide == samples or (turned and high == rows))))

    return {key: matrix.T if is_turned(matrix) else matrix for key, matrix in variables.items()}


def _groups(variables: dict[str, Array]) -> list[list[str]]:
    """The tables that they make: that for training or the largest first, each with its target last."""
    groups = defaultdict(list)
    for key in sorted(
        variables, key=lambda k: (bool(_TARGET.fullmatch(_stem(k))), variables[k].shape[1] == 1)
    ):
        split = _SPLIT.search(key)
        groups[split[1].lower()[:3] if split else "", len(variables[key])].append(key)
    sizes = {kind: sum(variables[key].size for key in group) for kind, group in groups.items()}
    return [groups[kind] for kind in sorted(groups, key=lambda kind: (kind[0] != "tra", -sizes[kind]))]


def _chosen(wanted: str, groups: list[list[str]], variables: dict[str, Array]) -> list[str]:
    numbered = {str(number): group for number, group in enumerate(groups, 1)}
    chosen = numbered.get(wanted or "1") or wanted.replace(",", " ").split() or groups[0]
    if unknown := [key for key in chosen if key not in variables]:
        raise DataError(f"There is no matrix or vector {unknown[0]!r}. It holds {listed([*variables], 20)}.")
    if len({len(variables[key]) for key in chosen}) > 1:
        lengths = [f"{key} has {len(variables[key]):,}" for key in chosen]
        raise DataError(f"The variables differ in their number of rows: {listed(lengths)}.")
    return chosen


def _stem(key: str) -> str:
    """`X` for `data.X_train`, so that the columns of `data.X_test` get the same names."""
    field = key.rpartition(".")[2]
    return _SPLIT.sub("", field) or field


def _names(key: str, matrix: Array, others: dict[str, Array]) -> list[str]:
    """A list of texts beside the matrix, one for each column, names them."""
    width = matrix.shape[1]
    if width == 1:
        return [_stem(key)]
    lists = [m for m in others.values() if m.dtype.kind in "OU" and m.shape == (width, 1)]
    names = [text.strip() for text in lists[0].ravel().tolist()] if len(lists) == 1 else []
    return names if len(set(names) - {""}) == width else [f"{_stem(key)}{j + 1}" for j in range(width)]
