"""The two passes, the band and the leave-one-out score."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.samples import array_samples
from workbench.evaluation.fitting import Recipe, fit
from workbench.gui.hard_soft.sections import outlook
from workbench.methods.contract import HARD_MISS
from workbench.methods.hard_soft.examples import four_points, one_point
from workbench.methods.hard_soft.leave_one_out import LeaveOneOutScore
from workbench.methods.hard_soft.marquardt import Goal, Networks
from workbench.methods.hard_soft.method import COMBINED, PRIOR, SecondPassInputs, descend
from workbench.methods.hard_soft.rivals import pooled, pooled_left_out
from workbench.methods.registry import find_method
from workbench.progress import silent
from workbench.project.control import Control
from workbench.project.run import Run, train
from workbench.tables.hard_samples import add_sample, move_sample

SOFT, HARD = np.linspace(0, 1, 41), np.array([0.05, 0.35, 0.6, 0.95])
GRID = np.linspace(0, 1, 200)


def simulated(x):
    return np.sin(9 * x)


def true(x):
    return 1.3 * simulated(x) + x + 0.5


def recipe(key="hard-soft", preset="default", **changes):
    method = find_method(key)
    brief = {"members": 1, "hidden": 10, "generations": 25}
    return Recipe(method, method.settings.preset(preset).changed(brief | changes))


def learned(how, x=HARD, y=None, noise=np.nan):
    values = np.append(simulated(SOFT), true(x) if y is None else y)
    samples = array_samples(np.append(SOFT, x)[:, None], values, hard=np.arange(len(values)) >= 41)
    model = fit(replace(samples, noise=np.full(len(values), noise)), how)
    return lambda places: model.predict(np.asarray(places, float)[:, None])


def error(predict):
    return np.sqrt(np.mean(np.square(predict(GRID) - true(GRID))))


def trained(data, **changes):
    run = Run(data, recipe(**changes))
    train(run, Control())
    return run


@pytest.fixture(scope="module")
def run():
    return trained(four_points())


def test_derivatives_agree_with_finite_differences():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(6, 3))
    networks = Networks.spread_over(x, 2, 4, rng)
    hidden, outputs = networks.forward(x)
    jacobian, step = (
        networks.jacobian(x, hidden, np.ones((2, 6))),
        rng.normal(0, 1e-7, networks.weights.shape),
    )
    moved = replace(networks, weights=networks.weights + step).forward(x)[1]
    assert np.allclose(moved - outputs, np.einsum("mwn,mw->mn", jacobian, step), rtol=1e-4, atol=1e-12)
    assert np.allclose(networks.gradient(x, hidden, np.ones((2, 6))), jacobian.sum(axis=2))
    slope = (networks.mean(x + np.array([1e-7, 0, 0])) - networks.mean(x)) / 1e-7
    assert np.allclose(networks.mean_slopes(x)[:, 0], slope, atol=1e-5)


def test_only_the_excess_beyond_the_interval_costs():
    goal = Goal(np.zeros((3, 1)), np.full(3, -1.0), np.full(3, 2.0), np.array([1.0, 1.0, 10.0]))
    assert goal.excess(np.array([1.9, -1.5, 3.0])).tolist() == [0, -0.5, 10]


@pytest.mark.parametrize(("preset", "share"), [("default", 0.05), ("paper", 0.6)])
def test_the_fit_passes_through_the_hard_samples_and_beats_pooling(preset, share):
    predict = learned(recipe(preset=preset))
    assert np.abs(predict(HARD) - true(HARD)).max() < 0.01 * true(GRID).std()
    assert error(predict) < share * error(learned(recipe("pooled")))


def test_r_sets_how_far_a_hard_samples_error_spreads():
    def lift(r):
        predict = learned(recipe(preset="paper", r=r), [0.5], [simulated(0.5) + 1])
        return np.mean(predict(GRID) - simulated(GRID))

    assert lift(2.0) > 1.5 * lift(0.3) > 0


def test_sensitivity_is_what_pulls_the_fit_to_a_hard_sample():
    def miss(sensitivity):
        predict = learned(recipe(preset="paper", r=0.05, sensitivity=sensitivity), [0.51], [1.0])
        return abs(predict([0.51])[0] - 1)

    assert miss(100) < 0.1 * miss(1)


def test_contradicting_exact_samples_are_averaged():
    predict = learned(recipe(), [0.2, 0.5, 0.5], [true(0.2), 1.0, 2.0], noise=0.0)
    assert predict([0.5])[0] == pytest.approx(1.5, abs=0.02)
    assert np.abs(predict(GRID)).max() < 6


def test_the_papers_band_is_the_envelope_of_the_influences():
    run = trained(one_point(), preset="paper")
    view = outlook(run, run.detail, run.data, run.recipe.settings)
    section = view.section((0,), run.model.ensemble)
    influence = view.errors[0] * np.exp(-np.square((section.axes[0] - 4) / np.linspace(0, 8, 81).std() / 2))
    assert np.allclose(section.band, [section.prior, section.prior + influence], atol=1e-4)


def test_both_passes_stream_and_no_training_fit_is_given_as_a_score(run):
    assert list(dict.fromkeys(record["phase"] for record in run.records)) == [PRIOR, COMBINED]
    assert not run.scores
    assert set(run.own_score.errors) == {
        "hard-soft",
        "soft-only",
        "hard-only",
        "pooled",
        "fine-tuned",
        "gaussian-process",
    }
    assert 0.01 < run.own_score.error < run.own_score.errors["pooled"]


def test_the_error_curve_falls_and_the_hard_miss_is_in_the_targets_units(run):
    last_prior = [record for record in run.records if record["phase"] == PRIOR][-1]
    assert run.records[-1]["train_error"] < last_prior["train_error"] / 3
    errors = outlook(run, run.detail, run.data, run.recipe.settings).errors
    assert last_prior[HARD_MISS] == pytest.approx(np.abs(errors).max(), abs=1e-3)


def test_one_newton_step_comes_near_to_pooling_without_a_fold(run):
    prior, rng, settings = run.detail.prior, np.random.default_rng(0), run.recipe.settings
    x, at = np.linspace(-1.7, 1.7, 320)[:, None], np.array([[-1.0], [-0.98], [1.0]])
    soft = Goal.exact(x, prior.networks.mean(x) + rng.normal(0, 0.05, 320))
    hard = Goal.exact(at, prior.networks.mean(at) + 1)
    given = SecondPassInputs(prior, soft, hard, settings, rng, silent)
    with_all, without = ([*descend(pooled(replace(given, hard=own)), 25)][-1] for own in (hard, hard[2:]))
    found = pooled_left_out(given, np.array([0, 0, 1]))
    assert abs(found[0] - without.mean(at)[0]) < 0.3 * abs(with_all.mean(at)[0] - without.mean(at)[0])


def test_the_band_follows_a_moved_sample_without_training(run):
    moved = move_sample(run.data, 103, {1: 3.0})
    view = outlook(run, run.detail, moved, run.recipe.settings).with_band()
    section = view.section((0,), run.model.ensemble)
    assert view.ahead
    assert view.prior is run.detail.prior
    assert np.interp(6.5, section.axes[0], sum(section.band) / 2) == pytest.approx(3.0, abs=0.1)


def test_a_left_out_sample_has_no_effect_on_its_own_prediction(run):
    other = trained(move_sample(run.data, 101, {1: 9.0})).own_score
    for key in ("hard-soft", "soft-only", "fine-tuned"):
        assert other.predictions[key][0] == pytest.approx(run.own_score.predictions[key][0], abs=0.05)
    assert abs(other.predictions["hard-soft"][1] - run.own_score.predictions["hard-soft"][1]) > 0.1


def test_a_repeated_measurement_leaves_with_its_twin():
    score = trained(add_sample(one_point(), {0: "4", 1: "0.2"})).own_score
    assert score.error is None
    assert "no leave-one-out score" in score.sentence


@pytest.mark.parametrize(
    ("rival", "verdict"),
    [(0.2, "Pooling all samples does better"), (0.8, "too rough"), (1.5, "too rough"), (4, "That beats")],
)
def test_a_winner_is_claimed_only_beyond_the_range(rival, verdict):
    score = LeaveOneOutScore("hard-soft", 6, [0] * 6, {"hard-soft": [1, -1] * 3, "pooled": [rival] * 6})
    assert score.range == pytest.approx((0.644, 2.202), abs=1e-3)  # χ² with six degrees of freedom
    assert verdict in score.sentence
    assert replace(score, doubt=2.5).range[1] == 5
    assert replace(score, doubt=0.2).range[0] == 0.1


def test_a_run_stopped_in_the_first_pass_says_so():
    run = Run(four_points(), recipe(), stop_after=2)
    train(run, Control())
    assert "has not seen the hard samples" in run.summary


def test_of_very_many_soft_samples_a_part_trains_the_prior_and_every_hard_one_counts(monkeypatch):
    monkeypatch.setattr("workbench.methods.hard_soft.prior.MOST_PRIOR", 30)
    predict = learned(recipe())
    assert np.abs(predict(HARD) - true(HARD)).max() < 0.01
    assert error(predict) < 0.2
