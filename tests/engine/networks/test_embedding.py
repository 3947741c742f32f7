"""Where piecewise-linear bins are placed, and how many a table gets."""

import numpy as np
import pytest

from workbench.engine.effort import steps_for
from workbench.engine.networks.embedding import Embedding
from workbench.engine.problem import Problem
from workbench.model.steps import apply_steps


def bins_of(*columns, bins=6):
    x = np.stack(columns, axis=1).astype(np.float32)
    steps = Embedding(bins=bins, slope=0).fit(Problem(x, x[:, 0], 0, None, measured=len(columns)))[1]
    return apply_steps(steps, x)


def test_each_bin_rises_across_an_equal_share_of_distinct_values(rng):
    bins = bins_of(rng.standard_normal(600))
    rising = (bins > bins.min(axis=0)) & (bins < bins.max(axis=0))
    assert rising.sum(axis=0) == pytest.approx([100] * 6, abs=2)


def test_a_column_that_is_mostly_zero_gets_bins_for_its_other_values(rng):
    column = np.where(np.arange(1000) < 100, rng.uniform(1, 2, 1000), 0)
    assert bins_of(column).shape[1] >= 5


@pytest.mark.parametrize(
    ("rows", "columns", "bins"), [(100, 1, 6), (1000, 1, 6), (16_000, 1, 48), (16_000, 20, 320)]
)
def test_bins_grow_with_the_rows_up_to_a_limit(rng, rows, columns, bins):
    assert bins_of(*rng.standard_normal((columns, rows))).shape[1] == bins


def test_values_get_more_steps_than_classes_until_both_are_capped(problem):
    steps = np.array([[steps_for(problem(c, rows), 100) for c in (2, 0)] for rows in (500, 10_000, 400_000)])
    assert steps.tolist() == [[100, 400], [562, 1005], [4000, 4000]]
