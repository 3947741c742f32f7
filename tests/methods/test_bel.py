import math

import numpy as np
import pytest

from workbench.engine.evolution import adaptive, annealing
from workbench.engine.gradient.least_squares import Blocks, SquaredError
from workbench.engine.problem import Problem
from workbench.errors import SettingError
from workbench.methods import bel
from workbench.methods.bel import BelSettings
from workbench.model.steps import apply_steps
from workbench.progress import silent

PAPER = BelSettings.preset("paper")


def correlated(seed=0, rows=120, inputs=8, classes=3):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    x = (rng.standard_normal((rows, inputs)) + rng.standard_normal((classes, inputs))[y]).cumsum(axis=1)
    return Problem(((x - x.mean(axis=0)) / x.std(axis=0)).astype(np.float32), y, classes, None)


def run(problem, settings, seed=0, **changes):
    return list(bel.train(problem, settings.changed(changes), np.random.default_rng(seed)))


def optimum(problem):
    p = (problem.x.astype(float) - problem.x.min(axis=0)) / np.ptp(problem.x, axis=0)
    x, targets = np.column_stack([p, p.max(axis=1), np.ones(len(p))]), np.eye(problem.classes)[problem.y]
    return np.mean((x @ np.linalg.lstsq(x, targets)[0] - targets) ** 2)


def test_a_chromosome_is_the_amygdala_minus_the_cortex():
    p, v, w, b = np.array([0.2, 0.9]), [1, 2, 3], [0.5, -1], [0.1, 0.3]
    amygdala, cortex = p @ v[:2] + v[2] * p.max(), p @ w + sum(b)
    assert bel.express(np.array([*v, *w, *b]), 3) @ [*p, p.max(), 1] == pytest.approx(amygdala - cortex)


def test_the_thalamus_passes_the_largest_scaled_input():
    problem = correlated()
    x = apply_steps(bel.sense(problem), problem.x)
    assert (x.min(), x.max()) == pytest.approx((0, 1))
    assert np.array_equal(x[:, -1], x[:, :-1].max(axis=1))


@pytest.mark.parametrize("seed", range(3))
def test_the_cost_from_sums_is_the_mean_squared_error(seed):
    problem, weights = correlated(seed, rows=5000), np.random.default_rng(seed).standard_normal((3, 5, 9))
    outputs = weights[..., :-1] @ problem.x.T + weights[..., -1:]
    expected = ((outputs - np.eye(3)[problem.y].T[:, None]) ** 2).mean(axis=2)
    assert SquaredError.of(Blocks(problem.x, (), silent), problem.y, 3)(weights) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_the_default_ends_at_the_least_squares_optimum(seed):
    problem = correlated(seed)
    costs = [generation.loss for generation in run(problem, BelSettings(), seed)]
    assert 0.9999 <= costs[-1] / optimum(problem) <= 1.02
    assert costs == sorted(costs, reverse=True)
    assert len(costs) < BelSettings().generations  # it stopped on the stall


@pytest.mark.parametrize(
    ("schedule", "expected"), [("geometric", 0.25), ("inverse", 0.8), ("logarithmic", 2 / math.log(4))]
)
def test_each_cooling_schedule_streams_its_temperature(schedule, expected):
    last = run(correlated(), PAPER, cooling=schedule, temperature=2, cooling_rate=0.5, generations=3)[-1]
    assert last.curves["temperature"] == pytest.approx(expected)


def test_a_rise_is_accepted_with_the_metropolis_probability():
    rise, rng = np.tile([[-1], [0.5], [2.0]], 20_000), np.random.default_rng(0)
    assert annealing.metropolis(rise, 1, rng).mean(axis=1) == pytest.approx(np.exp([0, -0.5, -2]), abs=0.01)
    assert list(annealing.metropolis(rise, 0, rng).mean(axis=1)) == [1, 0, 0]
    assert annealing.metropolis(rise, math.inf, rng).all()


def test_annealing_accepts_worse_children_while_it_is_hot():
    def rates(**changes):
        generations = run(correlated(), PAPER, generations=80, temperature=100, cooling_rate=0.7, **changes)
        return np.array([generation.curves["acceptance rate"] for generation in generations])

    annealed, greedy = rates(), rates(acceptance="better")
    assert annealed[:3].mean() > 0.9 > 0.7 > greedy[:3].mean()
    assert annealed[-20:].mean() == pytest.approx(greedy[-20:].mean(), abs=0.1)


def test_acceptance_is_decided_after_crossover_and_after_mutation(monkeypatch):
    heats, rule = [], annealing.metropolis
    monkeypatch.setattr(annealing, "metropolis", lambda *args: heats.append(args[1]) or rule(*args))
    run(correlated(), PAPER, generations=2, temperature=1, cooling_rate=0.5)
    assert heats == [0.5, 0.5, 0.25, 0.25]


def test_fitter_pairs_cross_less_often():
    costs, mates = np.array([[0.0, 9, 2, 3, 5, 5]]), np.array([1, 0, 3, 2, 5, 4])
    assert adaptive.adaptive_crossover_rates(costs, mates, 0.8)[0] == pytest.approx(
        [0, 0, 0.4, 0.4, 0.8, 0.8]
    )


def test_crossover_only_swaps_genes_between_mates():
    rng = np.random.default_rng(0)
    genes, mates = rng.random((2, 4, 30)), np.array([1, 0, 3, 2])
    children, crossed = adaptive.swap_genes(genes, mates, np.tile([1, 1, 0, 0], (2, 1)), rng)
    assert np.array_equal(np.sort(children[:, :2], axis=1), np.sort(genes[:, :2], axis=1))
    assert np.array_equal((children != genes).any(axis=2), crossed)
    assert crossed.tolist() == [[True, True, False, False]] * 2


@pytest.mark.parametrize(("node_biases", "genes"), [(True, 9 + 8 + 8), (False, 9 + 8 + 1)])
def test_each_class_has_a_unit_and_each_node_a_bias(monkeypatch, node_biases, genes):
    shapes, census = [], bel.census
    monkeypatch.setattr(bel, "census", lambda *args: shapes.append(args[0].shape) or census(*args))
    run(correlated(), PAPER, generations=1, node_biases=node_biases)
    assert shapes == [(3, 60, genes)]


def test_ga_bel_has_no_temperature_and_no_acceptance_rate():
    generations = bel.train_ga_bel(correlated(), bel.GeneticSettings(generations=2), np.random.default_rng(0))
    assert [set(generation.curves) for generation in generations] == [{"cost"}] * 2


@pytest.mark.parametrize("settings", [BelSettings(), PAPER])
def test_constant_inputs_an_absent_class_and_an_odd_population(settings):
    problem = Problem(np.zeros((9, 1), np.float32), np.array([0] * 6 + [2] * 3), 3, None)
    ensemble = run(problem, settings, population=7, generations=60)[-1].ensemble
    assert list(np.argsort(ensemble.probabilities(ensemble.outputs(problem.x))[:, 0])) == [1, 2, 0]


def test_too_many_genes_are_refused():
    with pytest.raises(SettingError, match="pass the limit"):
        run(correlated(rows=40, inputs=1000, classes=20), PAPER, population=1000)
