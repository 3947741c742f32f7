import numpy as np
import pytest

from workbench.gui.data.histograms import bars
from workbench.tables.column import Column


@pytest.mark.parametrize(
    "cells", [[], [np.nan], [3, 3], [-1e308, 0, 1e308], [1e-320, 2e-320, 3e-320], [1, 2, 2, 7]]
)
def test_every_number_is_counted_once(cells):
    assert bars(Column.from_numbers("x", cells), "numeric").sum() == np.isfinite(cells).sum()


def test_grades_get_a_bar_each_and_many_categories_only_the_commonest():
    assert bars(Column.from_numbers("x", [1, 2, 2, 4]), "numeric").tolist() == [1, 2, 0, 1]
    words = Column.from_texts("x", [f"w{at}" for at in range(99)] + ["w7", ""])
    assert bars(words, "categorical").tolist() == [2] + [1] * 15
