"""Selection, variation and crowding, on cases small enough to work by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from workbench.engine.evolution.crowding import (
    concentration,
    fitter_neighbours,
    niche_counts,
    pairwise_distances,
)
from workbench.engine.evolution.selection import nearest_mates, roulette
from workbench.engine.evolution.variation import cross, perturb, two_point_masks
from workbench.engine.networks.population import Networks, Shape
from workbench.methods.ncl import mutate, swap_node

LINE = pairwise_distances(np.array([[0.0], [1.0], [1.5], [10.0]]))
SEEDS = st.integers(0, 2**32 - 1)


def sized(sizes, rng):
    shape = Shape(3, 0, (5,), 0, "identity")
    networks = Networks.random(shape, 0, np.zeros(len(sizes)), 2, rng)
    return networks.changed(networks.genes, shape.wiring(np.arange(5) < np.array(sizes)[:, None]))


def nodes(networks, individual):
    """Each node that is on, as all its weights in and out."""
    into, out_of = networks.shape.layers(networks.expressed()[individual])
    on = np.flatnonzero(networks.nodes[individual])
    return {into[:, node].tobytes() + out_of[:, :, 1 + node].tobytes() for node in on}


@given(SEEDS)
def test_distances_are_euclidean_far_from_the_origin_too(seed):
    points = np.random.default_rng(seed).normal(1000, 1, (6, 9)).astype(np.float32)
    assert np.allclose(pairwise_distances(points), cdist(points, points), atol=1e-2)


def test_crowding_by_hand():
    assert concentration(LINE, 1.0).tolist() == [0.5, 0.75, 0.5, 0.25]
    assert fitter_neighbours(LINE, 1.0, np.array([0, 2, 1, 3])).tolist() == [0, 2, 0, 0]
    assert niche_counts(LINE, 2.0).tolist() == [1.75, 2.25, 2.0, 1.0]


def test_roulette_draws_in_proportion(rng):
    weights = np.array([1.0, 3.0, 6.0])
    assert np.bincount(roulette(weights, 20_000, rng)) / 20_000 == pytest.approx(weights / 10, abs=0.01)
    draws = np.array([roulette(weights, 2, rng, replace=False) for _ in range(3000)])
    assert (draws[:, 0] != draws[:, 1]).all()
    assert np.bincount(draws[:, 0]) / 3000 == pytest.approx(weights / 10, abs=0.03)


def test_a_mate_is_the_nearest_of_its_pool_and_never_the_parent(rng):
    assert nearest_mates(np.arange(4), LINE, 3, rng).tolist() == [1, 2, 1, 2]
    assert set(nearest_mates(np.zeros(200, int), LINE, 2, rng)) == {1, 2}


@given(SEEDS)
def test_two_point_crossover_swaps_one_stretch_with_its_flags(seed):
    rng = np.random.default_rng(seed)
    mothers, fathers = sized([2, 5], rng), sized([5, 1], rng)
    swapped = two_point_masks(2, np.arange(mothers.shape.genes), 1.0, rng)
    assert (np.diff(swapped, axis=1, prepend=False, append=False).sum(axis=1) <= 2).all()
    expected = np.where(swapped[:, None], fathers.expressed(), mothers.expressed())
    assert np.array_equal(cross(mothers, fathers, swapped).expressed(), expected)
    assert not two_point_masks(5, np.arange(9), 0.0, rng).any()


@given(SEEDS)
def test_node_crossover_moves_one_whole_node_between_sizes(seed):
    rng = np.random.default_rng(seed)
    mothers, fathers = sized([2, 5], rng), sized([5, 1], rng)
    children = swap_node(mothers, fathers, 1.0, rng)
    for i, size in enumerate([2, 5]):
        assert len(nodes(children, i) & nodes(fathers, i)) == 1
        assert len(nodes(children, i) & nodes(mothers, i)) == size - 1


def test_mutation_adds_noise_or_cuts_a_link_or_adds_one(rng):
    parents = sized([4] * 300, rng)
    parents.on[:, 1] = False
    children = mutate(parents, 1.0, rng)
    links = children.on.sum(axis=1) - parents.on.sum(axis=1)
    noisy = (children.genes != parents.genes).any(axis=(1, 2))
    assert set(links) == {-1, 0, 1}
    assert all(70 < kind.sum() < 130 for kind in (links < 0, links > 0, noisy))
    assert not links[noisy].any()


def test_noise_has_each_individuals_width_and_reaches_its_share_of_genes(rng):
    parents = sized([5] * 400, rng)
    noise = perturb(parents, 0.1, np.repeat([0.1, 2.0], 200), rng).genes - parents.genes
    assert (noise != 0).mean() == pytest.approx(0.1, abs=0.01)
    assert [half[half != 0].std() for half in np.split(noise, 2)] == pytest.approx([0.1, 2.0], rel=0.1)
