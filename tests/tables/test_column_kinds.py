"""Each column is read and encoded by its kind, and another kind needs only its entry in the list."""

from dataclasses import replace

import numpy as np

from workbench.model.steps import apply_steps
from workbench.progress import silent
from workbench.tables.column_kinds import COLUMN_KINDS, Numeric, numeric_input
from workbench.tables.dataset import Dataset
from workbench.tables.matching.values import read_values
from workbench.tables.table import Column, Table


class Day(Numeric):
    def check(self, column):
        self.read(column, None, "")

    def describe(self, column, rows):
        return replace(numeric_input(column.name, self.values(column, None, rows)), kind="day")

    def values(self, column, item, rows):
        return self.read(column, item, "")[rows]

    def read(self, column, item, markers):
        return np.array(column.texts(), "datetime64[D]").astype(float)

    def encode(self, encoder, index, item, values):
        encoder.standardise(index, values)


def table(**columns):
    return Table("made", tuple(Column.from_texts(name, texts.split(",")) for name, texts in columns.items()))


def encoded(kinds, **columns):
    made, rows = table(**columns, y="a,b,a,b"), np.arange(4)
    data = Dataset(made, ("input",) * len(kinds) + ("target",), (*kinds, "categorical"))
    schema = data.schema(rows)
    return schema, data.samples(schema, rows).encode(np.random.default_rng(0), silent)


def test_numbers_come_first_then_missing_value_flags_then_categories():
    _, found = encoded(("categorical", "numeric", "numeric"), c="p,q,q,p", n="1,,3,2", same="5,5,5,5")
    root = np.sqrt(2)
    expected = [[-root, 0, 1, 0], [0, 1, 0, 1], [root, 0, 0, 1], [0, 0, 1, 0]]
    np.testing.assert_allclose(found.x, expected, atol=1e-6)


def test_a_new_kind_is_trained_on_and_read_from_new_rows(monkeypatch):
    monkeypatch.setitem(COLUMN_KINDS, "day", Day())
    schema, found = encoded(("day",), when="2020-01-01,2020-01-03,2020-01-01,2020-01-03")
    np.testing.assert_allclose(found.x.ravel(), [-1, 1, -1, 1])
    raw = read_values(table(when="2020-01-05"), 0, schema.inputs[0])
    np.testing.assert_allclose(apply_steps(found.steps, raw[:, None]), [[3]])
