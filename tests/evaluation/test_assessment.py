"""A score's range covers the truth, and its words say what matters first."""

import numpy as np
import pytest

from workbench.engine.ranges import blocks, rmse_range, share_range
from workbench.evaluation.assessment import assess, rare_classes
from workbench.model.prediction import Prediction
from workbench.model.schema import Target

UNITS = {"rows": np.arange(40), "groups": np.repeat(np.arange(20), np.arange(20) % 7 + 4)}


def classified(y, answers, classes=("no", "yes"), taught=None):
    y, answers = np.array(y), np.array(answers)
    prediction = Prediction(answers, np.eye(len(classes))[answers])
    taught = y if taught is None else np.array(taught)
    return assess(prediction, y, Target("t", classes), taught, np.arange(len(y)), "these rows")


@pytest.mark.parametrize("units", UNITS.values(), ids=UNITS)
def test_ranges_cover_the_truth(units):
    rng, covered = np.random.default_rng(0), []
    for _ in range(300):
        z = 0.8 * rng.normal(size=units.max() + 1)[units] + 0.6 * rng.normal(size=len(units))
        (low, high), (least, most) = rmse_range(z, units), share_range(z > 0.8416, units, z > 0)
        covered.append((low < 1 < high, least < 0.2 < most))
    assert np.all((np.mean(covered, axis=0) > 0.92) & (np.mean(covered, axis=0) < 0.995))


def test_independent_rows_get_clopper_and_pearsons_range():
    rows, alike = np.arange(20), np.arange(20) < 10
    assert share_range(rows < 0, rows, alike) == pytest.approx((0, 1 - 0.025 ** (1 / 20)))
    assert share_range(rows < 5, rows, alike) == pytest.approx((0.0866, 0.4910), abs=1e-4)


def test_no_error_in_a_few_groups_proves_little_however_many_rows_they_have():
    units = np.arange(500) // 100
    assert share_range(units < 0, units, units < 2)[1] > 0.5


def test_one_unit_or_a_perfect_fit_has_no_range():
    assert rmse_range(np.array([1.0, 2.0]), np.zeros(2, int)) is None
    assert rmse_range(np.zeros(3), np.arange(3)) is None


def test_a_score_on_one_group_is_warned_of_and_large_figures_are_written_out():
    y = np.array([1e5, 9e5])
    found = assess(Prediction(y + 30_704), y, Target("price"), y, np.zeros(2, int), "1 house")
    assert found.lines[0] == "RMSE 30,700; always guessing the mean gives 400,000."
    assert "no range" in found.warning


def test_errors_that_drift_in_time_widen_the_range():
    drifting, units = np.sin(np.arange(400) / 60), blocks(np.arange(400))
    shuffled = np.random.default_rng(0).permutation(drifting)
    assert np.ptp(rmse_range(drifting, units)) > 2 * np.ptp(rmse_range(shuffled, units))


def test_a_rare_class_leads_with_those_found_and_the_false_alarms():
    found = classified([1] * 8 + [0] * 92, [1] * 3 + [0] * 5 + [1] * 7 + [0] * 85)
    assert found.lines[0] == "Found 3 of 8 'yes' (38%, 95% range 9% to 76%); 7 of 10 alarms were false."
    assert found.brief == "found 3 of 8, 7 false alarms"
    assert (found.scores["error"], found.baseline, found.warning) == (0.12, 0.08, "")


def test_never_raising_an_alarm_is_warned_of():
    found = classified([1] * 3 + [0] * 97, [0] * 100)
    assert found.lines[0].endswith("no alarm was raised.")
    assert "no better than chance" in found.warning


def test_the_guess_comes_from_the_training_rows():
    found = classified([0, 0, 0, 1], [0, 0, 1, 1], taught=[1, 1, 0])
    assert (found.guess, found.baseline, found.rare) == ("'yes'", 0.75, None)
    assert "range includes the baseline" in found.warning


@pytest.mark.parametrize(
    ("sizes", "rare"),
    [((60, 40), []), ((90, 6, 4), [1, 2]), ((480, 480, 40), [2]), ((70, 70, 2), []), ((9,), [])],
)
def test_which_classes_are_rare(sizes, rare):
    assert rare_classes(np.repeat(np.arange(len(sizes)), sizes)) == rare
