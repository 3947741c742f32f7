from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from workbench.data.opening import Request, open_data
from workbench.errors import DataError
from workbench.evaluation.inspection.curves import calibration, roc_curves
from workbench.evaluation.inspection.importance import permutation_importance
from workbench.evaluation.scores import error
from workbench.evaluation.splits import Holdout, hold_out
from workbench.model.ensemble import Ensemble
from workbench.project.inspecting import inspect_run
from workbench.project.project import default_recipe
from workbench.project.run import Run


@pytest.fixture
def run_on(random_model):
    def make(example, rule="mean", holdout=0.3, members=5):
        data = open_data(Request([example]))
        split = hold_out(data, Holdout(holdout=holdout))
        model = random_model(data, rule, members, split.train)
        shares = np.random.default_rng(0).dirichlet(np.ones(members) * 5)
        model = replace(model, ensemble=replace(model.ensemble, shares=shares))
        return Run(data, default_recipe(), status="finished", split=split, scored_model=model)

    return make


@pytest.mark.parametrize(("example", "rule"), [("wine", "mean"), ("wine", "vote"), ("mexican-hat", "mean")])
def test_the_members_add_up_to_the_ensemble(run_on, example, rule):
    run = run_on(example, rule)
    found = inspect_run(run)
    held, members = run.split.samples(run.data)[1], found.members
    prediction = run.model.prediction(held.x)
    scores = prediction.probabilities if found.labels else prediction.value[:, None]
    truth = np.eye(3)[held.y] if found.labels else held.y[:, None]
    assert members.squared == pytest.approx(np.square(scores - truth).sum(axis=1).mean())
    assert members.mean_squared - members.diversity == pytest.approx(members.squared)
    assert members.ensemble_error == pytest.approx(error(prediction, held.y))
    np.testing.assert_allclose(members.by_size[:, -1], members.ensemble_error)
    np.testing.assert_allclose(
        members.errors, [error(run.model.output.decide(one), held.y) for one in run.model.outputs(held.x)]
    )
    assert set(members.by_size[:, 0].round(9)) <= set(members.errors.round(9))


def test_twins_are_wholly_similar(run_on):
    run = run_on("wine")
    (stack,) = run.model.ensemble.stacks
    run.scored_model = replace(run.model, ensemble=Ensemble.equal(stack, stack))
    similarity = inspect_run(run).members.similarity
    assert similarity[0, 5] == pytest.approx(1)
    assert similarity[0, 1] < 0.99


def test_a_confusion_cell_leads_to_its_held_out_rows(run_on):
    run = run_on("iris")
    found = inspect_run(run)
    np.testing.assert_array_equal(found.confusion, metrics.confusion_matrix(found.y, found.predicted))
    actual, predicted = np.argwhere(found.confusion)[1]
    places = found.cell(actual, predicted)
    rows = found.rows[places]
    assert len(rows) == found.confusion[actual, predicted]
    assert not np.isin(rows, run.split.train).any()
    assert (run.data.outcomes[rows] == actual).all()
    _, answer, _, *inputs = found.columns(places)
    assert set(run.model.predict({c.name: c.numbers for c in inputs})) == set(answer.texts())


def test_disputed_rows_come_in_order(run_on):
    found = inspect_run(run_on("mexican-hat"))
    spread = found.disagreement[found.most_disputed()]
    assert (np.diff(spread) <= 0).all()
    assert spread[0] == found.disagreement.max()


@pytest.mark.parametrize("seed", range(5))
def test_roc_areas_agree_with_scikit_learn_despite_ties(seed):
    rng = np.random.default_rng(seed)
    scores, y = rng.dirichlet(np.ones(4), 80).round(1), rng.integers(3, size=80)
    curves = roc_curves(scores, y, "abcd")
    assert [curve.label for curve in curves] == ["a", "b", "c"]  # no row is a d
    for k, curve in enumerate(curves):
        assert curve.area == pytest.approx(metrics.roc_auc_score(y == k, scores[:, k]))


@pytest.mark.parametrize("positive", [0, 1])
def test_calibration_spreads_its_points_over_a_rare_classes_probabilities(positive):
    rng = np.random.default_rng(0)
    p = 1 / (1 + np.exp(rng.normal(6, 2.7, 3000)))
    y = ((rng.random(3000) < p) == positive).astype(int)
    curve = calibration(np.c_[1 - p, p] if positive else np.c_[p, 1 - p], y, y, positive)
    assert np.mean(y == positive) < 0.04
    assert np.sum(curve.stated > 0.1) >= 6
    assert np.mean((curve.low < curve.stated) & (curve.stated < curve.high)) >= 0.9


def test_calibration_tells_true_probabilities_from_overconfident_ones():
    rng = np.random.default_rng(0)
    p = rng.random(20_000)
    y = (rng.random(len(p)) < p).astype(int)
    np.testing.assert_allclose(*calibration(np.c_[1 - p, p], p > 0.5, y)[:2], atol=0.03)
    stated, observed, *_ = calibration(np.c_[p <= 0.5, p > 0.5].astype(float), p > 0.5, y)
    assert observed[stated == 1] == pytest.approx(0.75, abs=0.03)


def test_only_an_input_that_the_model_uses_is_important(run_on):
    run = run_on("iris", members=1)
    (stack,) = run.model.ensemble.stacks
    weights = np.zeros_like(stack.weights[0])
    weights[0, :, 2] = -5, 0, 5
    run.scored_model = replace(run.model, ensemble=Ensemble.equal(replace(stack, weights=(weights,))))
    losses = permutation_importance(run.model, run.data, run.split.test).losses.mean(axis=1)
    assert losses[2] > 0.2
    np.testing.assert_allclose(losses[[0, 1, 3]], 0, atol=1e-12)


def test_training_rows_are_never_passed_off_as_a_judgement(run_on):
    with pytest.raises(DataError, match="trained on all rows"):
        inspect_run(run_on("iris", holdout=0))


def test_importance_has_a_direction(kiln):
    run = kiln.parts[0]
    found = permutation_importance(run.model, run.data, np.arange(100))
    clay, heat, fuel = (found.directions[found.names.index(name)] for name in ("clay", "heat", "fuel"))
    assert (clay, fuel) == ((1, "strength", ""), (0, "strength", "gas"))
    hot = np.flatnonzero(run.data.table.columns[3].numbers > 190)
    assert (heat.sign, permutation_importance(run.model, run.data, hot).directions[3].sign) == (1, -1)
