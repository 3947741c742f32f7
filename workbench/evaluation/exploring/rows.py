"""Rows of a raw matrix as people write them, and back."""

from dataclasses import replace

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.evaluation.prediction import raw_matrix
from workbench.model.schema import Input, Schema
from workbench.tables.column import Column, spell
from workbench.tables.column_kinds import UNSEEN, WORD
from workbench.tables.dates import spell_date
from workbench.tables.matching.columns import Matching, match_columns
from workbench.tables.matching.new_rows import typed_row
from workbench.tables.matching.values import read_values
from workbench.tables.table import Table
from workbench.text import listed

_UNSEEN = "(unseen)"


def spelled(item: Input, value: float) -> str:
    """Empty for a missing value."""
    if np.isnan(value):
        return ""
    if item.kind == "categorical":
        return _UNSEEN if value == UNSEEN else item.categories[int(value)]
    return spell_date(value, item.form) if item.kind == "date" else spell(value)


def parsed(schema: Schema, j: int, text: str) -> float:
    """The raw value of input `j`, which may be missing but not an unseen category."""
    item = schema.inputs[j]
    value = float(read_values(typed_row([text], replace(schema, inputs=(item,))).table, 0, item)[0])
    if value == WORD:
        raise DataError(f"{item.name}: {text[:40]!r} is not a number.")
    if item.kind == "categorical" and value == UNSEEN:
        raise DataError(f"{item.name}: {text[:40]!r} is none of its categories: {listed(item.categories)}.")
    return value


def as_table(schema: Schema, raw: Array, name: str) -> Matching:
    """To be predicted like a file, with the same columns and notes."""
    columns = (
        Column(item.name, values, unit=item.unit)
        if item.kind == "numeric"
        else Column.from_texts(item.name, [spelled(item, value) for value in values])
        for item, values in zip(schema.inputs, raw.T, strict=True)
    )
    places = tuple(range(len(schema.inputs)))
    return Matching(Table(name, tuple(columns)), schema, places, (None,) * len(schema.targets))


def in_models_names(matching: Matching) -> Table:
    """Just the columns that are matched."""
    columns = (replace(matching.table.columns[at], name=item.name) for at, item in matching.pairs)
    return replace(matching.table, columns=tuple(columns), named=True)


def table_row(table: Table, schema: Schema, index: int) -> tuple[Array, list[str]]:
    """One row of any table that has the model's inputs, and what it holds for each target, if anything."""
    places = {name: at for at, name in enumerate(table.names)}
    inputs, targets = (
        tuple(places.get(each.name) for each in own) for own in (schema.inputs, schema.targets)
    )
    matching = match_columns(table, schema) if None in inputs else Matching(table, schema, inputs, targets)
    if matching.obstacle:
        raise DataError(matching.obstacle)
    one_target = replace(schema, targets=schema.targets[:1])
    raw = raw_matrix(replace(matching, table=table.take(np.array([index])), schema=one_target))[0][0]
    return raw, ["" if at is None else table.columns[at].text(index) for at in matching.targets]
