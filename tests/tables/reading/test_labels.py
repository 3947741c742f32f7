"""Labels that differ only in case are one, unless the data shows otherwise."""

import random

import pytest


def table(labels, effect, rows=120, seed=0):
    rng = random.Random(seed)
    picks = [rng.randrange(len(labels)) for _ in range(rows)]
    lines = (
        f"{n},{labels[k]},{rng.random():.3f},{effect * k + rng.gauss(0, 1):.3f}" for n, k in enumerate(picks)
    )
    return "\n".join(["n,v,x,y", *lines])


@pytest.mark.parametrize(
    ("labels", "effect"),
    [
        (["AA", "Aa", "aa"], 0),
        (["AA", "Aa", "aa", "BB"], 2),
        (["AABB", "AaBb", "aabb", "AAbb", "other"], 2),
        (["Co", "CO", "Fe"], 2),
        (["T", "t"], 2),
        (["Polish", "polish", "wax"], 2),
    ],
)
def test_case_that_matters_is_kept(read, values, labels, effect):
    data = read(table(labels, effect))
    assert set(values(data)["v"]) == set(labels)
    assert "Letter case tells labels apart in 'v'" in data.table.notes[0]


@pytest.mark.parametrize(
    ("labels", "effect"),
    [
        (["Yes", "yes", "YES", "No", "no"], 2),
        (["Y", "N", "y", "n"], 2),
        (["Male", "Female", "male", "female"], 2),  # as two sites might type them
        (["Red", "red", "blue"], 0),
        (["A", "a", "B", "b"], 0),
    ],
)
@pytest.mark.parametrize("seed", range(4))
def test_mere_spellings_merge(read, values, labels, effect, seed):
    assert len(set(values(read(table(labels, effect, seed=seed)))["v"])) == 2


def test_a_full_stop_still_merges_where_case_is_kept(read, values):
    assert set(values(read(table(["AA", "AA.", "Aa", "aa"], 0)))["v"]) == {"AA", "Aa", "aa"}


def test_a_class_shows_the_difference_too(read, values):
    rows = "Ab,tall\nab,short\nC,tall\nC,short\n" * 15
    assert set(values(read(f"v,k\n{rows}"))["v"]) == {"Ab", "ab", "C"}
