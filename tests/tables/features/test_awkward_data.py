"""Long tails, mistyped cells, straight trends and rare classes, through every method that can meet them."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from benchmarks.samples import array_samples
from workbench.evaluation.fitting import Recipe, fit
from workbench.methods.registry import find_method
from workbench.progress import silent
from workbench.tables.features.outliers import find_outliers
from workbench.tables.features.tails import extents
from workbench.tables.features.trends import fit_trends

FOR_VALUES = ["gasen", "neil", "ncl", "hard-soft", "bagging"]
QUICK = {"hard-soft": {"members": 1, "generations": 15}, "bagging": {"networks": 5}}


def trained(key, x, y, classes=(), hard=None, **settings):
    method = find_method(key)
    recipe = Recipe(method, method.settings().changed(QUICK.get(key, {}) | settings))
    model = fit(array_samples(np.reshape(x, (len(y), -1)), y, classes, hard), recipe)

    def predict(rows):
        found = model.prediction(np.reshape(rows, (len(rows), -1)).astype(float))
        return found.probabilities[:, -1] if classes else found.value

    return predict


def orders(rng, rows=500, large=8):
    return np.column_stack(
        [np.append(rng.uniform(1, 10, rows), rng.uniform(50, 1000, large)), rng.random(rows + large)]
    )


def trends_of(x, y):
    samples = array_samples(np.reshape(x, (len(y), -1)), y)
    return fit_trends(samples, extents(samples.x, samples.numeric, silent))


def cells(x, y, classes=()):
    return [(found.row, found.column) for found in find_outliers(array_samples(x, y, classes))]


@pytest.mark.parametrize("key", FOR_VALUES)
def test_a_long_tail_is_followed_while_a_mistyped_cell_is_not(key, rng):
    x = orders(rng)
    y = 20 * x[:, 0] + rng.normal(0, 2, len(x))
    y[3] *= 100
    x[9, 1] = 1e9
    quantities = np.array([3, 8, 100, 300, 800])
    predicted = trained(key, x, y)(np.column_stack([quantities, np.full(5, 0.5)]))
    assert predicted == pytest.approx(20 * quantities, rel=0.05)


def test_a_product_with_a_long_tail_is_followed(rng):
    x = np.column_stack([rng.lognormal(2, 1.5, 500), rng.uniform(1, 10, 500)])
    predict = trained("gasen", x, x.prod(axis=1) * rng.lognormal(0, 0.05, 500))
    rows = np.array([[400, 2], [400, 9], [2000, 5], [10, 20]])
    assert predict(rows) == pytest.approx(rows.prod(axis=1), rel=0.25)


@pytest.mark.parametrize("key", ["gasen", "neil", "ncl", "bel"])
def test_a_threshold_within_a_long_tail_is_learnt(key, rng):
    x = orders(rng, 1000, 30)
    small, large = trained(key, x, x[:, 0] > 500, (False, True))([[30, 0.5], [950, 0.5]])
    assert small < 0.1 < 0.5 < large


@pytest.mark.parametrize("key", FOR_VALUES)
def test_a_straight_trend_goes_on_but_never_below_zero(key, rng):
    x = rng.uniform(0, 100, 150)
    predicted = trained(key, x, 3 * x + 5 + rng.uniform(-2, 2, 150))([120, 200, 1000, -50])
    assert predicted == pytest.approx([365, 605, 3005, 0], rel=0.03)


def test_a_target_of_both_signs_is_not_bounded_and_a_negative_one_stays_so(rng):
    x = rng.uniform(0, 100, 100)
    assert trained("bagging", x, 3 * x - 20)([-50]) == pytest.approx(-170, rel=0.03)
    assert trained("bagging", x, -3 * x)([-50]) == 0


def test_hard_samples_set_the_slope_beyond_the_range():
    x, hard = np.append(np.linspace(0, 10, 40), [1, 4, 7, 10]), np.arange(44) >= 40
    assert trained("hard-soft", x, np.where(hard, 4 * x + 1, 2 * x), hard=hard)([20]) == pytest.approx(
        81, rel=0.03
    )


def test_only_what_is_straight_goes_on(rng):
    x = rng.uniform(-3, 3, (600, 5))
    y = 2 * x[:, 0] + 3 * np.maximum(x[:, 1], 0) + np.sin(2 * x[:, 2]) + (1 + x[:, 4]) * x[:, 3] * 0.3
    slopes = trends_of(x, y + rng.normal(0, 0.1, 600)).slopes
    assert slopes == pytest.approx({(0, -1): 2, (0, 1): 2, (1, 1): 3}, rel=0.1)


def test_a_tail_that_the_target_ignores_gets_no_trend(rng):
    x = orders(rng)[:, 0]
    assert (0, 1) not in trends_of(x, np.minimum(x, 10) + rng.normal(0, 0.5, len(x))).ends


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("rows", [30, 400, 5000])
def test_one_mistyped_cell_is_named_and_no_other(seed, rows):
    rng = np.random.default_rng(seed)
    x = rng.uniform(1, 2, (rows, 3))
    y = 10 * np.sin(x[:, 0] * x[:, 1]) + 5 * x[:, 2] + 20 + rng.normal(0, 0.3, rows)
    assert cells(x, y) == []
    row, column, factor = rng.integers(rows), [None, 0, 2][seed % 3], [10, 1000][seed % 2]
    (y if column is None else x[:, column])[row] *= factor
    assert cells(x, y) == [(row, column)]


@pytest.mark.parametrize("seed", range(4))
def test_large_values_with_a_reason_are_no_outliers(seed):
    rng = np.random.default_rng(seed)
    x, noise = rng.random((500, 2)), rng.normal(0, 0.1, 500)
    lone = np.vstack([x[1:], [500, 0.5]])
    assert cells(lone, 7 * lone[:, 0] + noise) == []
    assert cells(x, x[:, 1] + noise + 100 * (x[:, 0] >= np.sort(x[:, 0])[-3])) == []
    assert cells(x, rng.lognormal(x[:, 0], 1.5)) == []


def test_a_far_input_counts_in_a_rare_class_and_not_in_a_common_one(rng):
    x, y = rng.standard_normal((300, 2)), np.arange(300) < 6
    x[[0, 50], [0, 1]] = 1e6
    assert cells(x, y, (False, True)) == [(50, 1)]


def test_outliers_can_be_kept(rng):
    x = rng.random(200)
    y = np.where(np.arange(200) == 0, 1000, x)
    assert trained("bagging", x, y)(x[:1]) < 1.1 < trained("bagging", x, y, keep_outliers=True)(x[:1])


@pytest.mark.parametrize("key", ["gasen", "neil", "ncl"])
def test_a_rare_class_is_found_as_well_as_by_logistic_regression(key, rng):
    x = rng.standard_normal((23_000, 6))
    y = rng.random(len(x)) < expit(x @ [1.5, -1, 0.7, 0.3, 0, 0] - 6.3)
    ours = trained(key, x[:3000], y[:3000], (False, True))(x[3000:])
    theirs = LogisticRegression().fit(x[:3000], y[:3000]).predict_proba(x[3000:])[:, 1]
    assert average_precision_score(y[3000:], ours) > average_precision_score(y[3000:], theirs) - 0.02


def test_a_rare_class_that_no_line_parts_is_still_found(rng):
    x = rng.uniform(-1, 1, (6000, 2))
    y = np.hypot(*x.T) < 0.16
    assert (
        average_precision_score(y[3000:], trained("gasen", x[:3000], y[:3000], (False, True))(x[3000:])) > 0.8
    )


@pytest.mark.parametrize("seed", range(6))
def test_a_curve_that_levels_off_is_not_carried_on(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(1, 20, 40)
    assert (0, 1) not in trends_of(x, 100 * x / (4 + x) + rng.normal(0, 2, 40)).ends


@pytest.mark.parametrize(
    ("far", "curve"), [(500, lambda x: 100 * x / (4 + x)), (80, lambda x: 3 * x * x + 50)]
)
def test_one_far_measurement_on_a_curve_is_no_outlier(rng, far, curve):
    x = np.append(rng.uniform(1, 20, 40), far)
    assert cells(x[:, None], curve(x) + rng.normal(0, 2, 41)) == []


@pytest.mark.parametrize(("rows", "count"), [(30, 2), (300, 8)])
@pytest.mark.parametrize("column", [None, 0])
def test_several_misplaced_decimal_points_are_all_named(rng, rows, count, column):
    x = np.sort(rng.uniform(10, 100, rows))[:, None]
    y = 2 * x[:, 0] + rng.normal(0, 3, rows)
    (y if column is None else x[:, 0])[10 : 10 + count] *= 100
    assert cells(x, y) == [(row, column) for row in range(10, 10 + count)]


def test_rare_claims_are_not_outliers(rng):
    y = np.where(np.arange(1000) < 15, rng.lognormal(8, 0.5, 1000), 0)
    assert cells(rng.random((1000, 3)), y) == []
