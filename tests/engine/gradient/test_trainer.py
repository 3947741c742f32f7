"""Gradients, and training by them."""

from dataclasses import replace

import numpy as np
import pytest

from workbench.engine.gradient import trainer
from workbench.engine.gradient.families import BINS, traits
from workbench.engine.gradient.optimiser import OptimiserSettings
from workbench.engine.gradient.trainer import TrainingJob, trained
from workbench.engine.networks.backprop import Passes
from workbench.engine.networks.population import KINDS, Networks
from workbench.engine.networks.rows import Rows
from workbench.engine.networks.validation import Validator
from workbench.errors import SettingError
from workbench.methods.registry import METHODS
from workbench.model.ensemble import Ensemble


@pytest.mark.parametrize("activation", ["relu", "tanh", "sigmoid"])
@pytest.mark.parametrize(
    ("link", "outputs"), [("identity", 1), ("sigmoid", 3), ("softmax", 3), ("softmax", 1)]
)
def test_gradients_agree_with_finite_differences(rng, activation, link, outputs):
    layers = [rng.normal(size=(2, 2, *size)) for size in ((4, 4), (3, 5), (outputs, 4))]
    x = np.concatenate([np.ones((2, 7, 1)), rng.normal(size=(2, 7, 3))], axis=2)
    targets = np.eye(max(outputs, 2))[rng.integers(2, size=7)].T[:outputs]
    passes = Passes(layers, activation, link)

    def loss():
        answers = passes.forward(x)
        if link != "softmax":
            return np.square(answers - targets).sum() / 2
        other = (1 - targets) * np.log(1 - answers) if outputs == 1 else 0
        return -(targets * np.log(answers) + other).sum()

    gradients = [np.zeros_like(layer) for layer in layers]
    passes.backward(x, passes.forward(x) - targets, gradients)
    for layer, gradient in zip(layers, gradients, strict=True):
        direction = rng.normal(size=layer.shape)
        layer += 1e-6 * direction
        above = loss()
        layer -= 2e-6 * direction
        assert (above - loss()) / 2e-6 == pytest.approx((gradient * direction).sum(), rel=1e-3)


def population(rows, count, rng, copies=1, mixed=False):
    return Networks.random(rows.shape(6), *traits(count, mixed, "tanh"), copies, rng)


def learn(networks, rows, steps=40, **optimiser):
    job = TrainingJob(networks, rows, OptimiserSettings(len(rows), **optimiser))
    return trained(job, [np.arange(len(rows))], np.full(steps, 0.03), np.random.default_rng(0))


def outputs(networks, rows):
    return Ensemble.equal(*networks.stacks()).outputs(rows.problem.x)


def test_without_the_penalty_each_network_learns_as_it_would_alone(problem, rng):
    rows = Rows(problem())
    networks = population(rows, 3, rng)
    alone = np.concatenate([learn(networks[np.array([i])], rows).genes for i in range(3)])
    for nothing in (0, 1e-9):  # the second takes the coupled path
        assert np.allclose(learn(networks, rows, coupling=nothing).genes, alone, atol=1e-3)


def test_the_penalty_raises_diversity(problem, rng):
    rows = Rows(problem())
    networks = population(rows, 5, rng)
    free, coupled = (
        outputs(learn(networks, rows, 150, coupling=c), rows).var(axis=0).mean() for c in (0, 0.9)
    )
    assert coupled > 2 * free


def test_ensemble_error_is_mean_error_less_ambiguity(problem, rng):
    data = problem()
    ensemble = Ensemble.equal(*population(Rows(data), 5, rng).stacks())
    answers = ensemble.outputs(data.x.astype(float))
    members = np.square(answers[:, 0] - data.y).mean(axis=0)
    assert np.allclose(np.square(ensemble.mean(answers)[0] - data.y), members - ensemble.ambiguity(answers))


def test_a_node_that_is_off_neither_answers_nor_learns(problem, rng):
    rows = Rows(problem())
    networks = population(rows, 2, rng)
    on = networks.shape.wiring(np.array([[1, 0, 1, 1, 0, 0], [1, 1, 1, 1, 1, 1]], bool))
    first, second = (
        networks.changed(np.where(on[:, None], networks.genes, np.float32(v)), on) for v in (0, 9)
    )
    first, second = learn(first, rows), learn(second, rows)
    assert np.array_equal(outputs(first, rows), outputs(second, rows))
    assert (second.genes[:, 0][~on] == 9).all()


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_fitness_comes_from_the_networks_that_the_model_holds(problem, rng, classes):
    data = problem(classes)
    rows = Rows(data, BINS)
    networks, folds = population(rows, 6, rng, mixed=True), data.folds(1, rng)
    assert len({KINDS[kind] for kind in networks.kinds}) > 2
    scores = outputs(networks, rows).mean(axis=0)[-networks.shape.outputs :]
    expected = np.square(scores - rows.problem.targets(np.arange(len(rows)), len(scores))).mean()
    assert Validator(rows, networks.shape, folds)(networks).loss == pytest.approx(expected, rel=1e-4)


def test_a_copy_never_learns_from_its_validation_rows(problem, rng):
    data = problem()
    folds = data.folds(3, rng)
    networks = population(Rows(data), 3, rng, copies=3)
    spoiled = replace(data, y=np.where(np.isin(np.arange(120), folds.validation[0]), 50, data.y))
    jobs = (
        TrainingJob(networks, Rows(each), OptimiserSettings(16, coupling=0.5)) for each in (data, spoiled)
    )
    a, b = (trained(c, folds.training, np.full(20, 0.03), np.random.default_rng(0)).genes for c in jobs)
    assert np.array_equal(a[:, 0], b[:, 0])
    assert not np.allclose(a[:, 1], b[:, 1])


def test_copies_of_one_picture_stay_in_one_fold(problem, rng):
    groups = np.arange(120) // 4
    folds = problem(groups=groups).folds(3, rng)
    assert folds.copies == 3
    for validation, training in zip(folds.validation, folds.training, strict=True):
        assert not set(groups[validation]) & set(groups[training])


@pytest.mark.parametrize("key", ["gasen", "ncl", "neil"])
def test_the_number_of_threads_does_not_change_the_model(problem, monkeypatch, key):
    monkeypatch.setattr(trainer, "_THREADED_PRODUCTS", 1)
    method, answers = METHODS[key], []
    for threads in (1, 3):
        data = problem(3, threads=threads)
        *_, last = method.train(data, method.settings(generations=2, steps=10), np.random.default_rng(0))
        answers.append(last.ensemble.outputs(data.x))
    assert np.array_equal(*answers)


@pytest.mark.parametrize("key", ["ncl", "neil"])
def test_settings_that_would_not_fit_in_memory_are_refused(problem, rng, key):
    method = METHODS[key]
    with pytest.raises(SettingError, match="limit is 2 GB"):
        next(method.train(problem(), method.settings(population=1000, hidden=1024, folds=10), rng))
