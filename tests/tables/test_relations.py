"""Which column is the group or the time, and which rows are copies."""

import json

import numpy as np
import pytest

import workbench
from workbench.cli.main import run_command
from workbench.data.opening import open_data, request_for
from workbench.errors import DataError, Option, options_of
from workbench.tables.copies import find_copies
from workbench.tables.dataset import Dataset

N = 240
RNG = np.random.default_rng(0)
WHO = RNG.permutation(np.repeat(np.arange(1, 41), 6))
A, B, Y = RNG.normal(size=(3, N)).round(3)
DAYS = np.datetime64("2020-01-01") + RNG.permutation(N)
GROWTH = {"Time": np.tile(np.arange(6) * 2, 40), "Chick": np.sort(WHO)}


@pytest.fixture
def table(write):
    def table(**columns):
        columns = columns | {"a": A, "b": B} | {"y": columns.pop("y", Y)}
        rows = [columns, *zip(*columns.values(), strict=True)]
        return write("\n".join(",".join(map(str, row)) for row in rows))

    return table


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("PatientID", WHO, "group"),
        ("subject", [f"S{n}" for n in WHO % 8], "group"),
        ("subject", np.array(["Art", "Maths", "Music", "Latin", "Sport"])[WHO % 5], "input"),
        ("patient_id", np.arange(N), "ignored"),
        ("city", [f"c{n}" for n in WHO], "input"),
        ("age", WHO, "input"),
        ("sold", DAYS, "time"),
        ("dateOfBirth", DAYS, "input"),
        ("year", 1980 + np.sort(WHO), "time"),
        ("year", 1980 + WHO, "input"),
    ],
)
def test_the_role_is_guessed_without_a_question(table, name, cells, role):
    data = workbench.read(table(**{name: cells}))
    assert (data.roles[0], data.obstacle) == (role, "")
    assert (0 in data.inputs) == (role in ("input", "time"))


def test_an_id_and_dates_both_count_only_where_groups_follow_one_another(table):
    assert workbench.read(table(user_id=WHO, date=DAYS)).roles[:2] == ("group", "input")
    in_turn = np.datetime64("2020-01-01") + 10 * WHO + np.arange(N) % 5
    assert workbench.read(table(user_id=WHO, date=in_turn)).roles[:2] == ("group", "time")


def test_repeated_measures_are_asked_about_and_the_answer_is_kept(table):
    data = workbench.read(path := table(**GROWTH), kinds={"Chick": "categorical"})
    assert options_of(data.obstacle) == (Option("group", "Chick"), Option("group", "none"))
    assert Dataset.unpack(*data.pack()).obstacle == open_data(request_for(data)).obstacle == data.obstacle
    for answer, role in (("Chick", "group"), ("none", "input")):
        again = open_data(request_for(workbench.read(path, group=answer)))
        assert (again.roles[1], again.obstacle) == (role, "")
    with pytest.raises(DataError, match="both"):
        workbench.read(path, group="y", target="y")


def test_only_none_switches_a_guess_off(table):
    path = table(patient_id=WHO)
    assert workbench.read(path, roles={"patient_id": "ignored"}).roles[0] == "group"
    data = workbench.read(path, group="none")
    assert data.roles[0] == open_data(request_for(data)).roles[0] == "ignored"
    assert "'patient_id' could be the group" in data.warnings()[0]
    assert workbench.read(table(date=DAYS), roles={"date": "input"}).roles[0] == "time"


@pytest.mark.parametrize(
    ("columns", "split", "words"),
    [
        ({"patient_id": WHO}, "group", "on 10 patients that it never saw"),
        ({"date": DAYS}, "time", "on the latest 60 rows, from 2020-06-29 on"),
        ({}, "random", "on 60 held-out rows"),
    ],
)
def test_the_result_says_what_it_was_scored_on(table, tmp_path, capsys, columns, split, words):
    out = str(tmp_path / "model.ewm")
    assert run_command(["train", str(table(**columns)), "--method", "network", "--json", "--out", out]) == 0
    assert json.loads(capsys.readouterr().out)["split"] == split
    assert words in workbench.load(out).card["summary"]


def test_copies_are_found_but_not_chance_matches():
    rows = RNG.integers(60, size=N)
    first = find_copies([A[rows], B[rows]], Y[rows])
    assert np.array_equal(first[:, None] == first, rows[:, None] == rows)
    grades = RNG.geometric(0.8, (9, 600)).astype(float)
    assert find_copies(list(grades), 1.0 * (grades.sum(axis=0) > 12)) is None
    assert find_copies(list(grades[:2]), RNG.integers(2, size=600) * 1.0) is None
