"""The target is guessed where the table shows it and asked for where it does not; codes are not amounts."""

import json
from dataclasses import replace

import numpy as np
import pytest

from workbench.cli.main import run_command
from workbench.errors import Option
from workbench.tables.dataset import Dataset
from workbench.tables.packing import pack, unpack
from workbench.tables.table import Column, Table

N = 200
RNG = np.random.default_rng(0)
A, B, C, D, E, NOISE = RNG.normal(size=(6, N)).round(3)
CODES = RNG.integers(1, 4, N)
WORDS = np.array(["red", "green", "blue"])[CODES - 1]
FLAG = np.where(NOISE > 0, "yes", "no")
EMPTY = [""] * N


def made(**columns):
    texts = (Column.from_texts(name, map(str, cells)) for name, cells in columns.items())
    return Dataset.of(Table("made", tuple(texts)))


@pytest.mark.parametrize(
    "columns",
    [
        {"x1": A, "x2": A + B / 9, "y": NOISE},
        {"x": A, "y": A + B / 9, "z": NOISE},
        {"quantity": A, "price": 20 * A},
        {"cost": A, "mass": A + B / 9, "price": NOISE},
        {"angle": A, "speed": B, "lift": NOISE},
        {"time": A, "warmth": A + B / 9, "swing": np.cos(3 * A)},
        {"feed": A, "speed": B, "depth": C, "load": D, "age": E, "wear": A * B + C**2},
        {"feed": A, "speed": A + B, "depth": C, "load": D, "age": E, "wear": A + B + C + D + E + NOISE / 3},
        {"length": A + CODES, "width": A + CODES + B / 9, "colour": WORDS},
        {"height": A + 3 * (NOISE > 0), "weight": A + B, "sex": FLAG},
    ],
)
def test_an_answer_in_the_last_column_needs_no_question(columns):
    assert made(**columns).target.name == list(columns)[-1]


@pytest.mark.parametrize(
    ("columns", "likeliest"),
    [
        ({"range": A + B, "mass": A, "power": B, "make": CODES}, "range"),
        ({"result": FLAG, "cost": A, "bench": WORDS}, "result"),
        ({"default": FLAG, "balance": A, "salary": B}, "default"),
        ({"growth": A, "light": B, "Batch (no.)": CODES}, "growth"),
        ({"area": A, "rooms": B, "price": A + B, "age": C, "floor": D, "garden": E}, "price"),
        ({"pay": A + B, "years": A, "rank": B, "hours": C, "staff": D, "years2": A**2}, "pay"),
        ({"purity": A + B, "step1": A, "step2": B, "step3": C, "step4": D, "kiln": FLAG}, "purity"),
    ],
)
def test_weak_evidence_is_a_question(columns, likeliest):
    data = made(**columns)
    assert data.table.names[data.candidates[0]] == likeliest
    assert data.obstacle.options == (Option("target"),)
    assert data.with_roles({likeliest: "target"}).target.name == likeliest


def test_the_command_wants_a_target_and_writes_nothing(write, tmp_path, capsys):
    rows = (f"{flag},{a},{word}" for flag, a, word in zip(FLAG, A, WORDS, strict=True))
    path = write("\n".join(["result,cost,site", *rows]))
    assert run_command(["train", str(path), "--out", str(tmp_path / "m.ewm")]) != 0
    assert "'result' (column 1)" in capsys.readouterr().err
    assert not (tmp_path / "m.ewm").exists()


def test_leaving_out_one_candidate_does_not_crown_a_stranger():
    data = made(result=FLAG, mass=A, power=B, site=WORDS).with_roles({"site": "ignored"})
    assert (data.having("target"), data.candidates[0]) == ([], 0)
    assert made(a=A, Y1=B, Y2=C).with_roles({"Y2": "ignored"}).target.name == "Y1"


@pytest.mark.parametrize(
    "columns", [{"width": A, "height": B, "area": EMPTY}, {"label": EMPTY, "width": A, "height": B}]
)
def test_the_target_does_not_move_unasked_from_an_empty_column(columns):
    data = made(**columns).with_roles({})
    (empty,) = data.having("ignored")
    assert f"{data.table.names[empty]!r} has no values" in data.obstacle
    assert [data.table.names[index] for index in data.candidates] == ["height"]
    content, arrays = pack(data)
    assert unpack(json.loads(json.dumps(content)), arrays).obstacle == data.obstacle


@pytest.mark.parametrize(
    "last", [{"Remarks": EMPTY}, {"note": EMPTY, "code": EMPTY}, {",,,": RNG.choice(["", ",", ",,"], N)}]
)
def test_empty_remarks_and_stray_separators_are_no_target(last):
    data = made(depth=A, warmth=B, clarity=C, **last)
    assert (data.target.name, data.reasons[3]) == ("clarity", "It has no values.")


@pytest.mark.parametrize("name", ["class", "Class ID", "label", "species_id", "fault code", "soil_type"])
def test_hundreds_of_codes_are_classes_by_their_name(name):
    codes = np.repeat(RNG.choice(9000, 300, replace=False), 4)
    assert len(made(a=RNG.normal(size=1200), b=RNG.normal(size=1200), **{name: codes}).target.classes) == 300


def test_codes_are_told_from_amounts_by_whether_their_order_matters():
    codes, noise = RNG.integers(0, 150, 1500), RNG.normal(size=(2, 1500)) / 5
    a, b = RNG.normal(size=(2, 150))[:, codes] + noise
    assert made(a=a, b=b, y=codes).target.task == "classification"
    assert made(a=np.sin(codes / 9) + noise[0], b=b, y=codes).target.task == "regression"
    assert made(a=noise[0], b=noise[1], y=codes).target.task == "regression"


def test_an_input_of_codes_is_categorical_and_a_tally_is_not():
    data = made(zip=CODES * 1111, lines_of_code=CODES, rooms=CODES, y=A)
    assert data.kinds == ("categorical", "numeric", "numeric", "numeric")
    assert "codes" in data.reasons[0]


@pytest.mark.parametrize("values", [CODES, CODES % 2])
def test_a_target_that_is_declared_continuous_stays_a_value(values):
    target = replace(Column.from_numbers("class", values), declared_kind="numeric")
    assert Dataset.of(Table("made", (Column.from_numbers("a", A), target))).target.task == "regression"


def test_a_count_is_regression_and_codes_are_not():
    count = np.random.default_rng(1).poisson(np.exp(0.4 + 0.4 * A)).clip(0, 7)
    shuffled = np.array([3, 0, 6, 1, 7, 2, 5, 4])[count]
    for name, cells, kind in (
        ("defects", count, "numeric"),
        ("flaws", np.random.default_rng(2).poisson(2, N), "numeric"),
        ("y", count, "numeric"),
        ("number of cracks", CODES, "numeric"),
        ("fault class", count, "categorical"),
        ("faults", shuffled, "categorical"),
        ("digit", np.argsort(np.argsort(A)) // 20, "categorical"),
    ):
        assert made(a=A, b=B, **{name: cells}).with_roles({name: "target"}).kinds[2] == kind, name


def test_a_last_column_that_is_one_of_many_codes_and_unexplained_is_asked_about(read):
    codes = [(A + other / 2 > 0).astype(int) for other in (B, C, D, E)]
    for last, asked in ((NOISE > 0, True), (A > 0, False)):
        rows = zip(B, *codes, last.astype(int), strict=True)
        assert bool(read("\n".join(" ".join(map(str, row)) for row in rows)).candidates) == asked
