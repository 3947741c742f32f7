import numpy as np
import pandas as pd
import pytest

import workbench
from workbench.evaluation.exploring.curves import Surface, contours, curves
from workbench.evaluation.exploring.space import Space


def test_the_optimum_is_the_models_own_also_in_a_corner(model_for):
    a, b, c = np.random.default_rng(0).random((3, 300)).round(4)
    model = model_for(a=a, b=b, c=c, y=np.sin(7 * a) + a + 2 * b - c)
    axes = [np.linspace(item.low, item.high, 25) for item in model.schema.inputs]
    values = model.predict(np.reshape(np.meshgrid(*axes), (3, -1)).T)
    for sign, sense in ((1, "maximise"), (-1, "minimise")):
        best = workbench.optimise(model, **{sense: "y"})
        assert sign * best["prediction"][0] > (sign * values).max() - 0.002 * np.ptp(values)
        assert (np.diff(sign * best["prediction"]) <= 0).all()
        rows = model.schema.matrix(best)
        assert min(np.linalg.norm(rows[i] - rows[i - 1]) for i in range(3)) >= 0.15
        assert not any(best["note"])


def test_answers_keep_to_a_ring_of_rows_and_say_when_they_cannot(model_for):
    rng = np.random.default_rng(0)
    angle, radius = rng.uniform(0, 2 * np.pi, 400), rng.uniform(4.5, 5.5, 400)
    model = model_for(a=radius * np.cos(angle), b=radius * np.sin(angle), y=-radius)
    best = workbench.optimise(model, maximise="y")
    assert np.hypot(best["a"], best["b"]).min() > 4.1
    assert np.hypot(*Space(model).typical) > 4.1
    with pytest.warns(UserWarning, match="no row is like the training data"):
        best = workbench.optimise(model, maximise="y", fix={"a": 0, "b": (-1, 1)}, count=1)
    assert best["note"][0] == "unfamiliar combination"


@pytest.mark.parametrize("seed", range(3))
def test_a_mixture_stays_whole_within_any_limits(kiln, seed):
    rng = np.random.default_rng(seed)
    low, water, fuel = rng.uniform(20, 35), int(rng.integers(20, 40)), ["gas", "<b>coal"][seed % 2]
    fix = {"clay": (low, low + 15), "water": water, "fuel": fuel, "made": ("2024-03-01", None)}
    best = workbench.optimise(kiln.model, maximise="strength", fix=fix, count=2)
    assert (best["clay"] + best["sand"] + best["water"] == 100).all()
    assert best["clay"][0] == np.floor(low + 15)
    assert ((best["clay"] % 1 == 0) & (best["clay"] >= low) & (best["water"] == water)).all()
    assert (set(best["fuel"]), min(best["made"]) >= "2024-03-01") == ({fuel}, True)
    np.testing.assert_allclose(kiln.model.parts[0].predict(best), best["prediction(strength)"])


def test_an_aim_comes_first_and_one_out_of_reach_is_said(kiln):
    best = workbench.optimise(kiln.model, aim={"strength": 36}, minimise="cost")
    np.testing.assert_allclose(best["prediction(strength)"], 36, atol=0.1)
    assert best["fuel"][0] == "gas"
    with pytest.warns(UserWarning, match="cannot be brought to 900"):
        workbench.optimise(kiln.model, aim={"strength": 900}, count=1)


def test_rivals_give_answers_of_which_none_beats_another(kiln):
    best = workbench.optimise(kiln.model, maximise="strength", minimise="cost", count=6)
    strength, cost = best["prediction(strength)"], best["prediction(cost)"]
    assert len(set(cost)) == 6
    assert (np.diff(strength[np.argsort(cost)]) > 0).all()
    assert strength.min() < strength[0] < strength.max()


def test_a_slight_saving_does_not_push_the_balance_to_the_cheap_end():
    a, b = np.indices((15, 15)).reshape(2, -1) / 14
    targets = pd.DataFrame({"gain": a - 3 * b, "cost": a - 0.015 * b})
    fitted = workbench.GASENRegressor(random_state=0).fit(pd.DataFrame({"a": a, "b": b}), targets)
    best = workbench.optimise(fitted.model_, maximise="gain", minimise="cost")
    assert best["a"][0] == pytest.approx(0.5, abs=0.12)
    assert best["b"].max() < 0.1


def test_curves_are_predictions_and_a_broken_mixture_is_shaded(kiln):
    space, part = Space(kiln.model), kiln.model.parts[0]
    assert space.typical[:3].sum() == 100
    alone, kept = (curves(space, space.typical, [0], [part], 0.8, keep)[0] for keep in (False, True))
    rows = np.tile(space.typical, (len(alone.x), 1))
    rows[:, 0] = alone.x
    expected, found = part.at_level(0.8).prediction(rows), alone.responses[0]
    np.testing.assert_allclose(
        np.hstack([found.low, found.value]).T, [expected.low, expected.value], rtol=1e-5
    )
    assert alone.x[~alone.unsupported].tolist() == [space.typical[0]]
    assert kept.unsupported.mean() < 0.3


def test_a_contour_of_a_cone_is_a_circle():
    axis = np.linspace(-1, 1, 40)
    values = np.hypot(*np.meshgrid(axis, axis))
    x, y = contours(Surface(axis, axis, values, values < 0), values, 0.7)
    np.testing.assert_allclose(np.hypot(x, y)[~np.isnan(x)], 0.7, atol=1e-3)
    assert np.nansum(np.hypot(np.diff(x), np.diff(y))) == pytest.approx(1.4 * np.pi, rel=0.01)


def test_categories_that_never_met_stay_unfamiliar_beside_even_numbers(model_for):
    rng = np.random.default_rng(0)
    (a, b), (fuel, oven) = (
        rng.random((2, 200)),
        rng.choice([["gas", "old"], ["gas", "new"], ["coal", "old"]], 200).T,
    )
    model = model_for(a=a, b=b, fuel=fuel, oven=oven, y=a + (fuel == "coal") + (oven == "new"))
    unmet = model.schema.matrix({"a": [0.5], "b": [0.5], "fuel": ["coal"], "oven": ["new"]})
    assert model.prediction(unmet).unfamiliar[0]
    best = workbench.optimise(model, maximise="y")
    assert ("coal", "new") not in zip(best["fuel"], best["oven"], strict=True)
