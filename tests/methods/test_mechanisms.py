"""What each method's evolution does, beside the same run with that part switched off."""

from itertools import product

import numpy as np
import pytest

from workbench.engine.evolution.crowding import pairwise_distances
from workbench.methods import gasen
from workbench.methods.registry import find_method
from workbench.model.output import Output


def run(key, problem, preset="paper", seed=0, **changes):
    method = find_method(key)
    return list(
        method.train(problem, method.settings.preset(preset).changed(changes), np.random.default_rng(seed))
    )


def test_immune_evolution_alone_lowers_the_error(problem):
    generations = run("neil", problem(), generations=120)
    assert generations[-1].loss < 0.75 * generations[0].loss


def test_concentration_keeps_the_antibodies_apart(problem):
    def spread(radius):
        runs = (run("neil", problem(), seed=seed, generations=50, radius=radius) for seed in range(4))
        return np.mean([g.population.distances.mean() for each in runs for g in each[10:]])

    assert spread(0.25) > 1.5 * spread(0)


def test_flags_let_the_number_of_nodes_evolve(problem):
    def nodes(flips):
        (stack,) = run("neil", problem(), generations=30, flips=flips)[-1].ensemble.stacks
        return np.count_nonzero(stack.weights[1], axis=(1, 2))

    assert (nodes(0) == 12).all()
    assert nodes(0.05).min() < 12


def test_an_ensemble_that_is_offered_again_is_still_the_fittest_antibodies(problem):
    data = problem()
    generations = run("neil", data, generations=60, members=3)
    assert len({id(g.ensemble) for g in generations}) < len(generations)
    for g in generations:
        errors = np.square(g.ensemble.outputs(data.x)[:, 0] - data.y).mean(axis=1)
        assert np.allclose(errors, np.sort(g.population.errors)[:3], atol=1e-4)


def test_a_stall_ends_the_run(problem):
    assert len(run("neil", problem(), patience=5, mutation=0, crossover=0, flips=0)) < 30


def test_sharing_spares_the_networks_that_answer_differently(problem):
    def spread(sharing):
        data = problem(3)
        runs = (
            run("ncl", data, seed=s, generations=6, steps=2, children=30, sharing=sharing) for s in range(8)
        )
        return np.mean([pairwise_distances(each[-1].ensemble.outputs(data.x)).mean() for each in runs])

    assert spread(1.0) > 1.1 * spread(0)


def test_the_sharing_radius_follows_the_population(problem):
    populations = [g.population for g in run("ncl", problem(3), generations=8)]
    assert len({each.radius for each in populations}) == 8
    assert all(0.5 < each.radius / each.distances.mean() < 2 for each in populations)


def test_the_papers_networks_differ_in_size_and_stop_at_the_goal(problem):
    (only,) = run("ncl", problem(2), goal=0.9)
    sizes = np.count_nonzero(only.ensemble.stacks[0].weights[1].any(axis=1), axis=1)
    assert len(sizes) == 30
    assert 2 <= sizes.min() < sizes.max() <= 15


def test_selection_nearly_always_finds_the_best_of_all_1023_subsets(problem):
    data, excess = problem(), []
    every = np.array(list(product([0, 1], repeat=10))[1:])
    for seed in range(20):
        last = run("gasen", data, seed=seed, steps=30)[-1]
        residuals = last.detail.bag.outputs(data.x)[:, 0] - data.y
        best = np.square(every @ residuals / every.sum(axis=1, keepdims=True)).mean(axis=1).min()
        excess.append(last.loss / best - 1)
    assert np.sum(np.abs(excess) < 1e-4) >= 17, excess


def test_the_ensemble_is_the_selected_part_of_the_bag(problem):
    data = problem(3)
    generations = run("gasen", data, "default")
    last, bagged = generations[-1], [g for g in generations if g.phase == gasen.BAGGING][-1]
    selection = last.detail
    assert 0 < selection.selected.sum() < 10
    assert last.loss < bagged.loss
    chosen = selection.bag.outputs(data.x)[selection.selected[selection.owners]]
    assert np.allclose(last.ensemble.outputs(data.x), chosen, atol=1e-5)


def test_early_stopping_never_lets_a_candidate_get_worse(problem):
    def rises(early):
        bagging = run("gasen", problem(3), "default", steps=400, generations=0, early=early)
        return np.diff([g.detail.correlation.diagonal() for g in bagging], axis=0).max()

    assert rises(True) < 1e-6 < rises(False)


@pytest.mark.parametrize("key", ["network", "bagging", "boosting", "plain-ncl"])
@pytest.mark.parametrize("classes", [0, 3])
def test_a_baseline_learns(problem, key, classes):
    data = problem(classes)
    ensemble = run(key, data, "default", steps=100)[-1].ensemble
    output = Output("classification" if classes else "regression")
    predicted = output.predict(ensemble, ensemble.outputs(data.x)).value
    assert np.mean(predicted != data.y if classes else np.square(predicted - data.y)) < 0.25


@pytest.mark.parametrize("key", ["gasen", "neil", "ncl"])
def test_out_of_fold_predictions_cover_every_row_and_are_worse_than_training_ones(problem, key):
    data = problem()
    last = run(key, data, "default", generations=5)[-1]
    predicted = last.out_of_fold
    assert sorted(predicted.rows) == list(range(120))
    unseen = np.square(predicted.outputs[:, 0] - data.y[predicted.rows]).mean()
    assert unseen == pytest.approx(last.loss, rel=1e-3)
    assert unseen > np.square(last.ensemble.mean(last.ensemble.outputs(data.x))[0] - data.y).mean()
    assert run(key, data, generations=2)[-1].out_of_fold is None
