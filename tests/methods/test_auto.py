"""What evolving recipes does, and that a longer run goes on from a shorter one."""

import threading
import time
from dataclasses import replace

import numpy as np
import pytest

from workbench.engine.networks.length_scales import fitted_relevance
from workbench.engine.problem import Folds
from workbench.methods.auto import method as auto
from workbench.methods.auto import training
from workbench.methods.auto.lineage import Lineage
from workbench.methods.auto.recipes import (
    FIRST_SOLVED,
    Recipe,
    RuleRecipe,
    SolvedRecipe,
    first_recipes,
    from_genes,
    genes_of,
    mutated,
    random_recipe,
    winning,
)
from workbench.methods.auto.selection import Selection, gain, moved_towards, select
from workbench.model.ensemble import Ensemble
from workbench.storage import container


def run(problem, **changes):
    return list(auto.train(problem, auto.AutoSettings(steps=8, **changes), np.random.default_rng(0)))


def errors_of(generation, data):
    return generation.out_of_fold.outputs[:, 0] - data.y[generation.out_of_fold.rows]


def test_children_descend_from_earlier_individuals_and_a_fresh_one_repeats_no_recipe(problem):
    individuals = run(problem(), generations=4, inheritance=0, solved=0, rules=0)[-1].detail.individuals
    assert [each.born for each in individuals] == [1] * 10 + [2] * 4 + [3] * 4 + [4] * 4
    for each in individuals[10:]:
        assert each.parents
        assert all(individuals[parent].born < each.born for parent in each.parents)
    assert len({each.recipe for each in individuals}) >= len(individuals) - 3


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_child_that_inherits_starts_as_its_parent(problem, classes, monkeypatch):
    monkeypatch.setattr(training, "_INHERITED_RATE", 0)
    data = problem(classes) if classes else replace(problem(), y=problem().y ** 2)
    individuals = run(data, generations=3, inheritance=1, solved=0, rules=0)[-1].detail.individuals
    children = [each for each in individuals if each.born > 1]
    assert [each.inherited for each in children] == [True] * 8
    for each in children:
        assert each.residuals == pytest.approx(individuals[each.parents[0]].residuals, abs=1e-4)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_every_kind_of_individual_has_the_residuals_of_its_own_networks(problem, classes):
    data = problem(classes) if classes else replace(problem(), y=problem().y ** 2)
    individuals = run(data, generations=1)[0].detail.individuals
    folds = data.folds(8 if classes else 4, np.random.default_rng(0))
    assert any(isinstance(each.recipe, RuleRecipe) for each in individuals)
    assert any(each.networks.span for each in individuals) == (not classes)
    for each in (each for each in individuals if len(each.networks) > 1):
        outputs = Ensemble.equal(each.networks).outputs(data.x)[:, classes == 2 :]
        own = [
            outputs[k][:, rows] - data.targets(rows, len(outputs[k]))
            for k, rows in enumerate(folds.validation)
        ]
        assert each.residuals == pytest.approx(np.hstack(own).ravel(), abs=1e-4)


def test_rule_networks_find_a_corner_that_gradient_steps_blur(problem):
    data = problem(rows=400)
    data = replace(data, y=3.0 * ((data.x[:, 0] > 0.3) & (data.x[:, 1] < 0) & (data.x[:, 2] > -0.5)))
    without, found = (np.abs(errors_of(run(data, generations=1, rules=n)[0], data)).mean() for n in (0, 1))
    assert found < 0.5 * without


def test_a_logarithmic_link_fits_a_product_and_cannot_blow_up(problem, monkeypatch):
    data = problem(rows=200)
    data = replace(data, y=np.exp(data.x[:, 0] + data.x[:, 1] / 2, dtype=float) / 2)
    settings = auto.AutoSettings(generations=1, solved=0, rules=0)
    (linked,) = auto.train(data, settings, np.random.default_rng(0))
    monkeypatch.setattr(auto, "FIRST_SKEWED", ())
    (plain,) = auto.train(data, settings, np.random.default_rng(0))
    assert errors_of(linked, data).std() < 0.8 * errors_of(plain, data).std()
    for each in linked.detail.individuals[-4:]:
        outputs = Ensemble.equal(each.networks).outputs(1000 * data.x)
        assert -0.1 < outputs.min() < outputs.max() < 3.1 * data.y.max()


def test_relevance_singles_out_the_inputs_that_matter(problem, rng):
    data = problem(rows=200)
    data = replace(data, y=np.sin(2 * data.x[:, 2].astype(float)) + 0.05 * rng.standard_normal(200))
    logs = fitted_relevance(data, data.folds(4, rng), None, rng)
    assert (logs[:, 2] > logs[:, [0, 1, 3]].max(axis=1) + 2).all()


def test_a_solved_network_fits_a_noiseless_target_closer_than_gradient_steps(problem):
    data = problem()
    data = replace(data, y=np.sin(data.x[:, 0].astype(float)) + 0.3 * data.x[:, 1] ** 2)
    without, solved = (run(data, generations=2, solved=count)[-1] for count in (0, 2))
    assert errors_of(solved, data).std() < 0.75 * errors_of(without, data).std()


def test_solved_networks_do_not_bend_between_an_inputs_two_levels(problem, rng):
    x = np.column_stack([np.resize([-1, 1], 100), np.linspace(-1.7, 1.7, 100)]).astype(np.float32)
    new, truth = rng.uniform(-1, 1, (200, 2)), lambda x: (1 + x[:, 0] / 3) * np.sin(2 * x[:, 1])
    data = replace(problem(rows=100), x=x, y=truth(x).astype(float), measured=2)
    ensemble = run(data, generations=3)[-1].ensemble
    assert np.std(ensemble.mean(ensemble.outputs(new))[0] - truth(new)) < 0.05


def test_no_individual_gets_credit_for_noise_among_many_inputs(problem, rng):
    x, y = rng.standard_normal((120, 60), np.float32), rng.standard_normal(120)
    individuals = run(replace(problem(), x=x, y=y, measured=60), generations=3)[-1].detail.individuals
    assert min(each.error for each in individuals) > 0.9 * y.var()


@pytest.mark.parametrize("constant", ["x", "y"])
def test_with_nothing_to_learn_it_predicts_the_mean(problem, constant):
    data = replace(problem(), **{constant: 0 * getattr(problem(), constant)})
    ensemble = run(data, generations=2)[-1].ensemble
    assert np.abs(ensemble.mean(ensemble.outputs(data.x))).max() < 0.1


def test_with_one_thread_the_caller_does_the_work(problem):
    threads = set()
    run(replace(problem(), threads=1, progress=lambda *_: threads.add(threading.get_ident())), generations=1)
    assert threads == {threading.get_ident()}


def test_a_mutation_moves_genes_by_one_place(rng):
    for parent in (
        random_recipe(kind, rng) for kind in (Recipe, RuleRecipe, SolvedRecipe) for _ in range(20)
    ):
        assert mutated(parent, 0, rng) == parent
        assert np.abs(genes_of(mutated(parent, 1, rng)) - genes_of(parent)).max() <= 1
    assert len({mutated(parent, 0.5, rng) for _ in range(20)}) > 3


def selected(errors, data):
    quarters = np.arange(400).reshape(4, 100)
    return select(np.array(errors), data, Folds(list(quarters), list(quarters)))


def test_selection_takes_errors_that_cancel_and_allows_for_its_own_luck(problem, rng):
    shared = rng.standard_normal(400)
    assert selected([shared, -shared, 0.5 * rng.standard_normal(400)], problem()).shares[:2].sum() > 0.6
    shares, left_out = selected(noise := rng.standard_normal((200, 400)), problem())
    assert np.square(left_out).mean() > np.square(shares @ noise).mean()


def test_a_few_rows_that_all_miss_do_not_decide_a_regression(problem, rng):
    close, lucky = rng.normal(0, 0.3, 400), rng.standard_normal(400)
    close[::100], lucky[::100] = 40, 37
    assert selected([close, lucky], problem(2)).shares[0] < 0.3
    assert selected([close, lucky], problem()).shares[0] > 0.6


def test_where_the_target_drifts_luck_with_its_level_wins_no_share(problem, rng):
    errors, data = [3 + rng.normal(0, 0.1, 400), rng.standard_normal(400)], problem()
    assert selected(errors, data).shares[1] > 0.8
    shares, left_out = selected(
        errors, replace(data, splitter=replace(data.splitter, times=np.arange(120.0)))
    )
    assert shares[0] > 0.9
    assert left_out.mean() == pytest.approx(3, abs=0.3)  # intervals must still see the drift


def test_the_ensemble_changes_as_far_as_the_gain_is_convincing(rng):
    kept = Selection(np.ones(1), residuals := rng.standard_normal(400))
    lucky = np.where(np.arange(400) == np.abs(residuals).argmax(), 0, residuals)
    news = (Selection(np.array([0.0, 1]), new) for new in (1.1 * residuals, lucky, 0.9 * residuals))
    moved = [moved_towards(kept, new, gain(kept, new, 400)).shares[1] for new in news]
    assert moved == pytest.approx([0, 0.8, 1], abs=0.01)


def test_children_train_longer_where_the_error_goes_on_falling(problem, rng, monkeypatch):
    lengths, train = [], training.Training.__call__
    monkeypatch.setattr(
        training.Training, "__call__", lambda *args: lengths.append(args[1].length) or train(*args)
    )
    data = problem(rows=400)
    run(data, generations=4, solved=0, rules=0)
    gaining = lengths[-1]
    run(replace(data, y=rng.standard_normal(400)), generations=4, solved=0, rules=0)
    assert gaining > 2 * lengths[-1]


def test_a_worker_trains_the_same_individuals(problem, monkeypatch):
    data = replace(problem(), y=problem().y ** 2)
    alone = run(data, generations=2)[-1].detail.individuals
    here, train = [], training.Training.__call__

    def slowly(*args):
        here.append(time.sleep(0.1 * len(here)))
        return train(*args)

    monkeypatch.setattr(training.Training, "__call__", slowly)
    shared = run(replace(data, threads=2), generations=2)[-1].detail.individuals
    assert len(here) < 12
    assert np.array_equal([each.residuals for each in alone], [each.residuals for each in shared])


def test_going_on_from_a_saved_lineage_trains_only_the_new_generations(problem, monkeypatch, tmp_path):
    data, whole = problem(), run(problem(), generations=3)[-1]
    container.write(tmp_path / "lineage", container.PROJECT, run(data, generations=2)[-1].detail.pack())
    earlier = container.read(tmp_path / "lineage", container.PROJECT, Lineage.unpack)
    trained, calls = training.Training.__call__, []
    monkeypatch.setattr(training.Training, "__call__", lambda *args: calls.append(args) or trained(*args))
    again = run(replace(data, earlier=earlier), generations=3)[-1]
    assert [child.born for _, child in calls] == [3] * 2
    assert again.ensemble.members == whole.ensemble.members
    assert np.array_equal(again.ensemble.outputs(data.x), whole.ensemble.outputs(data.x))


def test_too_few_rows_to_validate_on_get_one_generation_of_equals(problem):
    (only,) = run(problem(rows=6))
    assert only.ensemble.shares == pytest.approx(np.full(10, 0.1))


def test_recipes_are_told_in_words():
    smooth, whitened, *_ = first_recipes(classification=False)
    assert winning([smooth, whitened], np.array([0.7, 0.3])) == "smooth networks on plain inputs"
    mixed = [RuleRecipe(4, 3), smooth, FIRST_SOLVED[0]]
    assert winning(mixed, np.array([0.4, 0.3, 0.3])) == "rule networks on thresholded inputs"
    assert str(whitened).startswith("networks on decorrelated inputs, trained at the usual rate")
    assert "solved by least squares; each node reads 2 inputs" in str(FIRST_SOLVED[2])
    assert "each node tests up to 4 thresholds" in str(RuleRecipe(4, 3))
    assert from_genes(Recipe, genes_of(smooth)) == smooth
