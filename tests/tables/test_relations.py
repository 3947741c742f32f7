"""Which column is the group or the time, and which rows are copies."""

import json

import numpy as np
import pytest

import workbench
from workbench.cli.main import run_command
from workbench.data.opening import open_data, request_for
from workbench.errors import DataError, Option, options_of
from workbench.evaluation.splits import Holdout, hold_out
from workbench.tables.copies import find_copies
from workbench.tables.packing import pack, unpack

N = 240
RNG = np.random.default_rng(0)
WHO = RNG.permutation(np.repeat(np.arange(1, 41), 6))
A, B, Y = RNG.normal(size=(3, N)).round(3)
DAYS = np.datetime64("2020-01-01") + RNG.permutation(N)
WALKS = RNG.normal(size=(2, N)).cumsum(axis=1).round(2)
ILL = np.array(["ill", "well"])[RNG.integers(2, size=41)]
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
        ("week", np.arange(N) + 1, "time"),
        ("Time (s)", np.arange(N) / 2, "time"),
        ("time", np.arange(N) // 40, "input"),
        ("reaction time", np.arange(N) / 2, "input"),
        ("serial", [f"SN{n}" for n in WHO], "input"),
    ],
)
def test_the_role_is_guessed_without_a_question(table, name, cells, role):
    data = workbench.read(table(**{name: cells}))
    assert (data.roles[0], data.obstacle) == (role, "")
    assert (0 in data.inputs) == (role in ("input", "time"))


def test_an_id_and_dates_both_count_where_groups_follow_one_another(table):
    assert workbench.read(table(user_id=WHO, date=DAYS)).roles[:2] == ("group", "input")
    in_turn = np.datetime64("2020-01-01") + 10 * WHO + np.arange(N) % 5
    assert workbench.read(table(user_id=WHO, date=in_turn)).roles[:2] == ("group", "time")


def test_a_target_that_moves_with_time_is_scored_on_later_rows_of_new_groups(table):
    path = table(user_id=WHO, date=np.sort(DAYS), level=WALKS[0] + WHO)
    assert workbench.read(path, target="y").roles[:2] == ("group", "input")
    data = workbench.read(path, target="level")
    split = hold_out(data, Holdout())
    assert split.train.max() < split.test.min()
    assert not set(WHO[split.train]) & set(WHO[split.test])
    assert open_data(request_for(data)).roles == data.roles
    assert "not the latest by 'date'" in " ".join(data.without("time").warnings())


def test_a_year_beside_months_and_days_without_a_year_are_times(table):
    months = np.arange(N) // 4
    assert workbench.read(table(Year=2018 + months // 12, Month=months % 12 + 1)).roles[0] == "time"
    data = workbench.read(table(date=[f"{day:%d-%b}" for day in (np.sort(DAYS) + 250).tolist()]))
    assert hold_out(data, Holdout()).test.tolist() == list(range(180, N))


def test_a_series_without_a_time_is_warned_of(table):
    (warning,) = workbench.read(table(x=WALKS[0], y=WALKS[1]), target="y").warnings()
    assert "much like the one before" in warning
    assert not workbench.read(table(x=np.sort(A), y=np.sin(2 * np.sort(A))), target="y").warnings()


def test_an_id_in_merged_cells_runs_down(table):
    data = workbench.read(table(USUBJID=["" if row % 6 else f"S{row}" for row in range(N)]))
    assert np.array_equal(data.relations.groups, np.arange(N) // 6 * 6)
    assert hold_out(data, Holdout()).scored_on(data) == "10 subjects that it never saw (60 rows)"
    stopping = table(patient_id=[f"S{row}" * (row < 100) for row in range(N)])
    assert workbench.read(stopping).roles[0] == "ignored"


@pytest.mark.parametrize("cells", [4_000_000_000 + 7919 * WHO, [f"SN{n}" for n in WHO]])
def test_codes_that_fix_the_target_are_asked_about(table, cells):
    path = table(ref=cells, height=A[WHO], y=ILL[WHO])
    assert Option("group", "ref") in options_of(workbench.read(path, target="y").obstacle)
    declined = workbench.read(path, target="y", group="none", kinds={"ref": "categorical"})
    assert Option("group", "ref") in options_of(declined.warnings()[0])
    assert declined.relations.groups is None


def test_rows_that_repeat_a_subjects_measurements_stay_together(table):
    data = workbench.read(table(height=A[WHO], weight=B[WHO], y=ILL[WHO]), target="y")
    split = hold_out(data, Holdout())
    assert not set(WHO[split.train]) & set(WHO[split.test])
    assert workbench.read(table(height=A[WHO], weight=B[WHO])).relations.groups is None


@pytest.mark.parametrize("rare", ["a", "z"])
def test_one_of_two_groups_with_a_rare_class_is_held_out(table, rare):
    data = workbench.read(table(patient_id=WHO, y=np.where(WHO <= 2, rare, "m")), target="y")
    held = set(WHO[hold_out(data, Holdout()).test])
    assert (len(held), len(held & {1, 2})) == (10, 1)


def test_repeated_measures_are_asked_about_and_the_answer_is_kept(table):
    data = workbench.read(path := table(**GROWTH), kinds={"Chick": "categorical"})
    assert options_of(data.obstacle) == (Option("group", "Chick"), Option("group", "none"))
    assert unpack(*pack(data)).obstacle == open_data(request_for(data)).obstacle == data.obstacle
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
