import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from workbench.evaluation.decisions import Counts, Sweep


def sweep(p, y, positive=1):
    return Sweep(np.c_[1 - np.array(p), p], np.array(y), positive)


def test_counts_by_hand():
    counts = sweep([0.1, 0.2, 0.4, 0.4, 0.9], [0, 1, 0, 1, 1]).counts(np.array([0.4, 0.95]))
    assert np.array(counts).tolist() == [[2, 0], [1, 3], [1, 0]]
    np.testing.assert_allclose([counts.precision, counts.recall], [[2 / 3, np.nan], [2 / 3, 0]])
    assert counts.cost(10).tolist() == [11, 30]


@pytest.mark.parametrize("seed", range(12))
def test_no_threshold_costs_less_than_the_cheapest(seed):
    rng = np.random.default_rng(seed)
    p, cost = rng.random(80).round(1 + seed % 3), [0.1, 1, 7, 500][seed % 4]
    found = sweep(p, (rng.random(80) < p).astype(int), seed % 2)
    alarms = found.cheapest(cost).classes(found.probabilities.T) == found.positive
    cases = found.y == found.positive
    assert (
        Counts.of(alarms, cases).cost(cost)
        <= found.counts(np.linspace(1e-4, 1 - 1e-4, 4999)).cost(cost).min()
    )
    expected = average_precision_score(cases, found.probabilities[:, found.positive])
    assert found.average_precision == pytest.approx(expected)


def test_a_gap_between_the_classes_leaves_the_choice_to_the_cost():
    apart = sweep([0, 0.01, 0.99, 1], [0, 0, 1, 1])
    assert [apart.cheapest(cost).probability for cost in (1, 9)] == [0.5, 0.1]
