from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

import workbench
from workbench.errors import SettingError
from workbench.evaluation.exploring import shapley
from workbench.evaluation.exploring.space import summary_of
from workbench.evaluation.exploring.summarising import summarise
from workbench.model.schema import Input
from workbench.model.threshold import Threshold

FIXTURES = Path(__file__).parents[2] / "storage" / "fixtures"


def brute_force(model, row, column):
    """The mean, over every order of the inputs, of what each adds when its turn comes."""
    background, orders = summary_of(model).background, list(permutations(range(len(row))))
    effects = np.zeros(len(row))
    for order in orders:
        taken = np.argsort(order) < np.arange(len(row) + 1)[:, None]
        found = model.prediction(np.where(taken[:, None], row, background).reshape(-1, len(row)))
        values = found.value if found.probabilities is None else found.probabilities[:, column]
        effects[list(order)] += np.diff(values.reshape(len(taken), -1).mean(axis=1))
    return effects / len(orders)


@pytest.mark.parametrize("classes", [(), ("won", "lost", "drawn")])
@pytest.mark.parametrize("additive", [False, True])
def test_effects_are_those_of_brute_force(make_model, classes, additive):
    rng, model = np.random.default_rng(0), make_model(classes)
    raw = np.column_stack([1e9 + rng.normal(size=90), rng.normal(size=90), rng.integers(2, size=90)])
    raw[::4, 1], raw[1, 2] = np.nan, -1
    model = replace(model, summary=summarise(model.schema.inputs, raw))
    if additive:  # the second stack has a step that mixes inputs
        stacks = model.ensemble.stacks
        model = replace(model, ensemble=model.ensemble.equal(stacks[0], stacks[2]))
    found = shapley.Explainer(model).explain(raw[:3], 1 if classes else None)
    assert found.exact
    np.testing.assert_allclose(found.effects, [brute_force(model, row, 1) for row in raw[:3]], atol=2e-5)


def test_sampled_effects_add_up_and_are_near_the_exact_ones(kiln, monkeypatch):
    for model in kiln.model.parts:
        raw = kiln.data.samples(model.schema, np.arange(6)).x
        monkeypatch.setattr(shapley, "_WORK", 1)
        exact, least = (shapley.Explainer(model, effort).explain(raw) for effort in (10**12, 1))
        assert (exact.exact, least.exact) == (True, False)
        assert np.abs(least.effects - exact.effects).mean() < 0.08 * np.abs(exact.effects).max()
        for found in (exact, least):
            np.testing.assert_allclose(found.baseline + found.effects.sum(axis=1), found.value, atol=1e-12)
        alone = shapley.Explainer(model).explain(raw[4:5])
        np.testing.assert_allclose(alone.effects[0], least.effects[4], atol=1e-4)


def test_a_line_has_effects_of_its_slope_times_the_distance_from_the_mean(model_for):
    a, b, c = np.random.default_rng(1).exponential(size=(3, 200)).round(3)
    model = model_for(a=a, b=b, c=c, y=3 * a - 2 * b)
    found = workbench.explain(model, {"a": [2], "b": [0.2], "c": [3]})
    np.testing.assert_allclose(found.effects[0], [3 * (2 - a.mean()), -2 * (0.2 - b.mean()), 0], atol=0.2)
    assert found.baseline[0] == pytest.approx(3 * a.mean() - 2 * b.mean(), abs=0.1)


def test_the_class_that_a_threshold_gives_is_the_one_explained(kiln):
    model = replace(kiln.model.parts[2], threshold=Threshold(0, 1e-300))
    raw = kiln.data.samples(model.schema, np.arange(5)).x
    found = shapley.Explainer(model).explain(raw)
    assert set(found.labels) == {model.schema.target.classes[0]}
    np.testing.assert_allclose(found.value, model.prediction(raw).probabilities[:, 0])
    with pytest.raises(SettingError, match="several targets"):
        workbench.explain(kiln.model, raw)


@pytest.mark.parametrize("name", ["model-1.ewm", "model-2.ewm"])
def test_an_older_file_is_explained_and_optimised(name, recwarn):
    model = workbench.load(FIXTURES / name)
    best = workbench.optimise(model, maximise="p(malignant)", count=1)
    found = workbench.explain(model, best)
    assert (model.summary, found.labels[0]) == (None, "malignant")
    assert found.baseline[0] + found.effects.sum() == pytest.approx(best["p(malignant)"][0])
    assert best["cell size uniformity"][0] % 1 == 0
    assert any("only the range" in str(each.message) for each in recwarn) == (model.novelty is None)


@pytest.mark.parametrize("count", [9, 40, 500])
def test_a_summary_holds_no_row_and_keeps_each_distribution(count):
    rng = np.random.default_rng(count)
    raw = np.column_stack([rng.lognormal(size=(count, 2)), rng.random(count) < 0.25])
    inputs = [Input(name, "numeric", (), 0, 99) for name in "ab"] + [Input("c", "categorical", ("n", "y"))]
    summary = summarise(inputs, raw)
    assert not np.isin(np.vstack([summary.centres, summary.background])[:, :2], raw).any()
    np.testing.assert_allclose(summary.background.mean(axis=0)[:2], raw.mean(axis=0)[:2])
    assert abs(summary.background[:, 2].mean() - raw[:, 2].mean()) <= 0.5 / len(summary.background)
