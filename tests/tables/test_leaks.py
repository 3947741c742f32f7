"""A column that nearly gives the answer away is named, and a merely useful one is not."""

import numpy as np
import pytest

from workbench.tables.dataset import Dataset
from workbench.tables.table import Column, Table
from workbench.tables.warnings import table_warnings

N = 400
RNG = np.random.default_rng(0)
OTHER, NOISE, SIGNAL = RNG.normal(size=(3, N))
LUCK = RNG.random(N)
VALUE = 50 + 10 * SIGNAL
LEFT = SIGNAL > 0.5
STATUS = np.where(LEFT, "left", "stayed")
THREE = np.where(LEFT, "left", np.where(SIGNAL < -0.5, "moved", "stayed"))


def told(suspect, target):
    named = {"other": OTHER, "suspect": suspect, "target": target}
    columns = (Column.from_texts(name, map(str, cells)) for name, cells in named.items())
    return table_warnings(Dataset.of(Table("made", tuple(columns))))


def only(rows, cells):
    return np.where(rows, np.asarray(cells).astype(str), "")


LEAKS = {
    "a mark that only leavers have": (only(LEFT, "X"), STATUS),
    "a number that most leavers have": (only(LEFT & (LUCK < 0.7), NOISE), STATUS),
    "a number that one of three classes lacks": (only(~LEFT, NOISE), THREE),
    "a mark on the high values": (only(LEFT, 1), VALUE),
    "rounded": (VALUE.round(-1), VALUE),
    "in two bins": (STATUS, VALUE),
    "in three bins": (THREE, VALUE),
    "noisy": (VALUE + 2 * NOISE, VALUE),
    "noisy, on another scale": (-np.exp(SIGNAL + NOISE / 20), VALUE),
    "a partial copy": (only(LUCK < 0.4, VALUE), VALUE),
    "a fine grade": ([f"g{grade}" for grade in (5 * SIGNAL + NOISE / 3).astype(int)], VALUE),
    "the class, with slips": (LEFT ^ (LUCK < 0.02), STATUS),
    "the class, with noise": (LEFT + NOISE / 6, STATUS),
}
HONEST = {
    "a strong input": (SIGNAL + NOISE / 3, VALUE),
    "a curve": (NOISE, np.sin(3 * NOISE)),
    "a telling category": (STATUS, VALUE + 3 * NOISE),
    "a telling flag": (LEFT ^ (LUCK < 0.15), STATUS),
    "missing more often for leavers": (only(np.where(LEFT, 0.3, 0.8) > LUCK, NOISE), STATUS),
    "a mark at random": (only(LUCK < 0.3, "X"), STATUS),
    "a rare class": (only(LUCK < 0.5, NOISE), np.where(SIGNAL > 2, "rare", "usual")),
    "many categories": ([f"c{code}" for code in (150 * LUCK).astype(int)], STATUS),
}


@pytest.mark.parametrize("name", LEAKS)
def test_a_leak_is_named(name):
    (warning,) = told(*LEAKS[name])
    assert "'suspect' alone gives the answer away" in warning


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_input_raises_no_warning(name):
    assert told(*HONEST[name]) == []
