"""What evolving recipes does, and that a longer run goes on from a shorter one."""

import threading
from dataclasses import replace

import numpy as np
import pytest

from workbench.methods.auto import method as auto
from workbench.methods.auto import training
from workbench.methods.auto.lineage import Lineage
from workbench.methods.auto.recipes import (
    FIRST_SOLVED,
    Recipe,
    SolvedRecipe,
    first_recipes,
    from_genes,
    genes_of,
    mutated,
    random_recipe,
    winning,
)
from workbench.storage import container


def run(problem, **changes):
    return list(auto.train(problem, auto.AutoSettings(steps=8, **changes), np.random.default_rng(0)))


def test_children_descend_from_earlier_individuals_and_a_fresh_one_repeats_no_recipe(problem):
    individuals = run(problem(), generations=4, inheritance=0)[-1].detail.individuals
    assert [each.born for each in individuals] == [1] * 10 + [2] * 7 + [3] * 6 + [4] * 6
    for each in individuals[10:]:
        assert each.parents
        assert all(individuals[parent].born < each.born for parent in each.parents)
    assert len({(type(each.recipe), each.recipe) for each in individuals}) >= len(individuals) - 3


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_child_that_inherits_starts_as_its_parent(problem, classes, monkeypatch):
    monkeypatch.setattr(training, "_INHERITED_RATE", 0)
    individuals = run(problem(classes), generations=2, inheritance=1, solved=0)[-1].detail.individuals
    assert [each.inherited for each in individuals[10:]] == [True] * 4
    for each in individuals[10:]:
        assert each.residuals == pytest.approx(individuals[each.parents[0]].residuals, abs=1e-5)


def test_a_solved_network_fits_a_noiseless_target_closer_than_gradient_steps(problem):
    data = problem()
    data = replace(data, y=np.sin(data.x[:, 0].astype(float)) + 0.3 * data.x[:, 1] ** 2)
    without, solved = (run(data, generations=2, solved=count)[-1].out_of_fold for count in (0, 2))
    errors = [np.std(each.outputs[:, 0] - data.y[each.rows]) for each in (without, solved)]
    assert errors[1] < 0.75 * errors[0]


def test_solved_networks_do_not_bend_between_an_inputs_two_levels(problem, rng):
    x = np.column_stack([np.resize([-1, 1], 100), np.linspace(-1.7, 1.7, 100)]).astype(np.float32)
    new, truth = rng.uniform(-1, 1, (200, 2)), lambda x: (1 + x[:, 0] / 3) * np.sin(2 * x[:, 1])
    data = replace(problem(rows=100), x=x, y=truth(x).astype(float), measured=2)
    ensemble = run(data, generations=3)[-1].ensemble
    assert np.std(ensemble.mean(ensemble.outputs(new))[0] - truth(new)) < 0.05


def test_a_solved_network_gets_no_credit_for_noise(problem, rng):
    data = problem()
    data = replace(data, y=rng.standard_normal(len(data.y)))
    solved = [each for each in run(data, generations=2)[-1].detail.individuals if len(each.networks) == 1]
    assert min(each.error for each in solved) > 0.9 * data.y.var()


def test_with_one_thread_the_caller_does_the_work(problem):
    threads = set()
    run(replace(problem(), threads=1, progress=lambda *_: threads.add(threading.get_ident())), generations=1)
    assert threads == {threading.get_ident()}


def test_a_mutation_moves_genes_by_one_place(rng):
    for parent in (random_recipe(kind, rng) for kind in (Recipe, SolvedRecipe) for _ in range(20)):
        assert mutated(parent, 0, rng) == parent
        assert np.abs(genes_of(mutated(parent, 1, rng)) - genes_of(parent)).max() <= 1
    assert len({mutated(parent, 0.5, rng) for _ in range(20)}) > 3


def test_selection_takes_errors_that_cancel_and_allows_for_its_own_luck(rng):
    shared, fold = rng.standard_normal(400), np.arange(400) % 4
    shares, _ = auto._select(np.array([shared, -shared, 0.5 * rng.standard_normal(400)]), fold)
    assert shares[:2].sum() > 0.6
    noise = rng.standard_normal((200, 400))
    shares, left_out = auto._select(noise, fold)
    assert np.square(left_out).mean() > np.square(shares @ noise).mean()


def test_where_the_target_drifts_luck_with_its_level_wins_no_share(rng):
    close, lucky, fold = 3 + rng.normal(0, 0.1, 400), rng.standard_normal(400), np.arange(400) // 100
    assert auto._select(np.array([close, lucky]), fold)[0][1] > 0.8
    shares, left_out = auto._select(np.array([close, lucky]), fold, drifts=True)
    assert shares[0] > 0.9
    assert left_out.mean() == pytest.approx(3, abs=0.3)  # intervals must still see the drift


def test_threads_do_not_change_the_model(problem):
    one, three = (run(problem(3, threads=count), generations=2)[-1] for count in (1, 3))
    assert np.array_equal(one.out_of_fold.outputs, three.out_of_fold.outputs)


def test_going_on_from_a_saved_lineage_trains_only_the_new_generations(problem, monkeypatch, tmp_path):
    data, whole = problem(), run(problem(), generations=3)[-1]
    container.write(tmp_path / "lineage", container.PROJECT, run(data, generations=2)[-1].detail.pack())
    earlier = container.read(tmp_path / "lineage", container.PROJECT, Lineage.unpack)
    trained, calls = training.Training.__call__, []
    monkeypatch.setattr(training.Training, "__call__", lambda *args: calls.append(args) or trained(*args))
    again = run(replace(data, earlier=earlier), generations=3)[-1]
    assert [each.born for each, _ in calls] == [3] * 4
    assert again.ensemble.members == whole.ensemble.members
    assert np.array_equal(again.ensemble.outputs(data.x), whole.ensemble.outputs(data.x))


def test_too_few_rows_to_validate_on_get_one_generation_of_equals(problem):
    (only,) = run(problem(rows=6))
    assert only.ensemble.shares == pytest.approx(np.full(10, 0.1))


def test_recipes_are_told_in_words():
    smooth, whitened, *_ = first_recipes(classification=False)
    assert winning([smooth, whitened], np.array([0.7, 0.3])) == "smooth networks on plain inputs"
    assert str(whitened).startswith("networks on decorrelated inputs, trained at the usual rate")
    assert "solved by least squares; each node reads 2 inputs" in str(FIRST_SOLVED[2])
    assert from_genes(Recipe, genes_of(smooth)) == smooth
