"""What evolving recipes does, and that a longer run goes on from a shorter one."""

import threading
from dataclasses import replace

import numpy as np
import pytest

from workbench.methods.auto import method as auto
from workbench.methods.auto.lineage import Lineage
from workbench.methods.auto.recipes import Recipe, bred, first_recipes, random_recipe, winning
from workbench.storage import container


def run(problem, **changes):
    return list(auto.train(problem, auto.AutoSettings(steps=8, **changes), np.random.default_rng(0)))


def test_children_descend_from_earlier_individuals_and_repeat_no_recipe(problem):
    individuals = run(problem(), generations=4)[-1].detail.individuals
    assert [each.born for each in individuals] == [1] * 10 + [2] * 4 + [3] * 4 + [4] * 4
    for each in individuals[10:]:
        assert each.parents
        assert all(individuals[parent].born < each.born for parent in each.parents)
    assert len({(a.recipe, b.recipe) for a, b in zip(individuals[::2], individuals[1::2], strict=True)}) == 11


def test_with_one_thread_the_caller_does_the_work(problem):
    threads = set()
    run(replace(problem(), threads=1, progress=lambda *_: threads.add(threading.get_ident())), generations=1)
    assert threads == {threading.get_ident()}


def test_without_mutation_a_child_has_only_its_parents_genes(rng):
    mother, father = random_recipe(rng), random_recipe(rng)
    children = np.array([bred(mother, father, 0, rng).genes for _ in range(50)])
    assert ((children == mother.genes) | (children == father.genes)).all()
    assert any((bred(mother, mother, 0.5, rng).genes != mother.genes).any() for _ in range(5))


def test_selection_takes_errors_that_cancel_and_allows_for_its_own_luck(rng):
    shared, fold = rng.standard_normal(400), np.arange(400) % 4
    shares, _ = auto._select(np.array([shared, -shared, 0.5 * rng.standard_normal(400)]), fold)
    assert shares[:2].sum() > 0.6
    noise = rng.standard_normal((200, 400))
    shares, left_out = auto._select(noise, fold)
    assert np.square(left_out).mean() > np.square(shares @ noise).mean()


def test_threads_do_not_change_the_model(problem):
    one, three = (run(problem(3, threads=count), generations=2)[-1] for count in (1, 3))
    assert np.array_equal(one.out_of_fold.outputs, three.out_of_fold.outputs)


def test_going_on_from_a_saved_lineage_trains_only_the_new_generations(problem, monkeypatch, tmp_path):
    data, whole = problem(), run(problem(), generations=3)[-1]
    container.write(tmp_path / "lineage", container.PROJECT, run(data, generations=2)[-1].detail.pack())
    earlier = container.read(tmp_path / "lineage", container.PROJECT, Lineage.unpack)
    trained, calls = auto._trained, []
    monkeypatch.setattr(auto, "_trained", lambda *args: calls.append(args) or trained(*args))
    again = run(replace(data, earlier=earlier), generations=3)[-1]
    assert len(calls) == 2
    assert [stack.copies for stack in again.ensemble.stacks] == [8] * len(whole.ensemble.stacks)
    assert np.array_equal(again.ensemble.outputs(data.x), whole.ensemble.outputs(data.x))


def test_too_few_rows_to_validate_on_get_one_generation_of_equals(problem):
    (only,) = run(problem(rows=6))
    assert only.ensemble.shares == pytest.approx(np.full(10, 0.1))


def test_recipes_are_told_in_words():
    smooth, whitened, *_ = first_recipes(classification=False)
    assert winning([smooth, whitened], np.array([0.7, 0.3])) == "smooth networks on plain inputs"
    assert str(whitened).startswith("networks on decorrelated inputs, trained for the usual time")
    assert Recipe.of(smooth.genes) == smooth
