"""Guessed roles and kinds, changing them, and the warnings."""

import json

import numpy as np
import pytest

from workbench.cli.output import with_flags
from workbench.errors import DataError, Option
from workbench.tables.packing import pack, unpack
from workbench.tables.warnings import table_warnings

N = 60
RNG = np.random.default_rng(0)
CODES = np.arange(N) // 20 + 1
A, B, C = RNG.normal(size=(3, N)).round(3)
LABELS = RNG.choice(["p", "q"], N)


@pytest.fixture
def made(read):
    def made(header=True, **columns):
        names = [",".join(name.replace("_", " ") for name in columns)] * header
        return read(
            "\n".join(names + [",".join(map(str, row)) for row in zip(*columns.values(), strict=True)])
        )

    return made


def test_a_target_coded_2_and_4_is_classes_and_many_columns_retype_at_once(made):
    flags = RNG.choice(["0", "1", ""], (2, N))
    data = made(False, a=flags[0], b=flags[1], k=RNG.choice([2, 4], N))
    assert data.target.classes == ("2", "4")
    changed = data.with_kinds({0: "categorical", 1: "categorical", 2: "numeric"})
    assert changed.target.task == "regression"
    assert [item.categories for item in changed.schema(np.arange(N)).inputs] == [("0", "1")] * 2


def test_a_count_is_a_value(made):
    assert made(a=A, rings=RNG.poisson(12, N)).target.task == "regression"


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("PatientID", RNG.permutation(N) * 7),
        ("Case", RNG.permutation(N) * 7),
        ("no", np.tile(np.arange(30), 2)[:N] + np.repeat([0, 30], 30)),
        ("when", [f"{day % 14 + 1}-Jan" for day in range(N)]),
        ("who", [f"person {n}" for n in range(N)]),
        ("notes", RNG.choice(["fine", "checked twice", ""], N)),
        ("part", RNG.choice(["train", "test"], N)),
        ("remarks", [""] * N),
    ],
)
@pytest.mark.parametrize("last", [False, True])
def test_ids_unreadable_dates_and_free_text_are_left_out_with_a_reason(made, name, cells, last):
    data = made(**({"a": A, "k": LABELS, name: cells} if last else {name: cells, "a": A, "k": LABELS}))
    assert data.having("ignored") == [data.table.find(name)] == list(data.reasons)
    assert data.target.name == "k"


@pytest.mark.parametrize("cells", [np.arange(N) + 1, RNG.integers(10**5, 10**7, N)])
def test_an_unnamed_first_column_can_be_an_id(made, cells):
    assert made(False, id=cells, a=A, k=LABELS).roles == ("ignored", "input", "target")


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Reynolds_number", RNG.integers(10**4, 10**6, N)),
        ("paid", RNG.integers(10**4, 10**6, N)),
        ("x1", np.arange(N)),
        ("dose", np.arange(N)),
    ],
)
def test_measurements_are_no_ids(made, name, cells):
    assert made(**{name: cells}, a=A, k=LABELS).roles[0] == "input"


def test_a_name_can_mark_the_target(made):
    assert made(a=A, Survived=CODES % 2, port=LABELS).target.name == "Survived"
    assert made(a=A, **{"class": LABELS}, price=B).candidates == (1, 2)


def test_repeated_remarks_at_the_end_are_not_taken_for_the_target(made):
    remarks = RNG.choice(["checked by the night shift", "measured again after lunch"], N)
    assert made(a=A, k=LABELS, seen=remarks).candidates == (1, 2)
    assert made(False, a=A, b=B, k=CODES, day=["2024-01-31"] * N).having("target") == [2]


def test_one_of_two_targets_does_not_predict_the_other(made):
    data = made(X1=A, Y1=B, Y2=C)
    assert data.candidates == (1, 2)
    first = data.with_roles({"Y1": "target"})
    assert first.roles == ("input", "target", "ignored")
    assert first.with_roles({"Y2": "target"}).roles == ("input", "ignored", "target")


def test_classes_in_the_first_column_are_the_target_only_where_the_rest_tell_them_apart(made):
    def table(shift, count):
        inputs = {f"m{j}": (RNG.normal(size=N) + shift * CODES).round(2) for j in range(count)}
        return made(False, k=CODES, **inputs)

    assert table(3, 9).having("target") == [0]
    assert table(0, 9).having("target") == [9]
    data = table(3, 4)
    assert (data.candidates, data.having("target")) == ((0, 4), [])
    assert data.obstacle.options == (Option("target"),)
    assert data.with_roles({4: "target"}).target.task == "regression"
    assert data.with_roles({4: "ignored"}).candidates == (0, 3)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"a": A, "k": ["p"] * N}, "only one class"),
        ({"a": A, "b": B, "label": [""] * N}, "has no values"),
        ({"a": A, "b": B, "k": ["?"] * N}, "has no values"),
        ({"a": A}, "No column is an input"),
    ],
)
def test_what_cannot_be_trained_on_says_why(made, columns, cause):
    assert cause in made(**columns).obstacle


def test_a_column_that_holds_no_marks_cannot_mark_hard_samples(made):
    with pytest.raises(DataError, match="cannot mark hard samples"):
        made(a=A, k=LABELS, y=B).with_roles({"a": "hard"})


def test_a_schema_knows_only_its_own_rows(made):
    data = made(colour=["red"] * 59 + ["blue"], a=np.arange(N) + 0.5, k=LABELS)
    schema = data.schema(np.arange(50))
    assert (schema.inputs[0].categories, schema.inputs[1].high) == (("red",), 49.5)
    assert data.samples(schema, np.array([0, 59])).x.tolist() == [[0, 0.5], [-1, 59.5]]


def test_packing_loses_nothing(made, values):
    data = made(id=np.arange(N), a=np.where(A > 1, "?", A), k=LABELS)
    for each in (data, data.with_hard_flags(A > 0)):
        content, arrays = pack(each)
        again = unpack(json.loads(json.dumps(content)), arrays)
        assert (values(again), again.roles, again.origin) == (values(each), each.roles, each.origin)
        assert again.edited == (each is not data)


def test_sound_data_raises_no_warning(made):
    assert table_warnings(made(a=A, b=B, k=LABELS)) == table_warnings(made(a=A, b=B, y=A + B)) == []


@pytest.mark.parametrize(
    ("columns", "told"),
    [
        ({"a": A, "order": np.arange(N) * 1.5, "k": CODES}, "'order' alone gives the answer away"),
        ({"a": A, "word": np.array(list("_xyz"))[CODES], "k": CODES}, "'word' alone gives"),
        ({"a": A, "loss": -np.exp(B), "y": B}, "'loss' alone gives"),
        ({"a": [*A[:-1], A[3]], "k": [*LABELS[:-1], LABELS[3]]}, "(row 60 is row 4 again)"),
        ({"a": A, "k": ["", *LABELS[1:]]}, "1 row has no target"),
        ({"a": A, "k": ["rare", *LABELS[1:]]}, "'rare' (1)"),
        ({"a": A, "b": [7] * N, "k": LABELS}, "never vary, and so teach nothing: 'b'"),
        ({"a": [-999, *A[1:]], "k": LABELS}, "--missing=-999"),
    ],
)
def test_what_would_mislead_is_pointed_out(made, columns, told):
    (warning,) = table_warnings(made(**columns))
    assert told in with_flags(warning)


def test_when_the_guessed_target_is_the_marks_the_column_before_is_the_target(made):
    data = made(a=A, b=B, measured=(CODES == 1).astype(int)).with_roles({"measured": "hard"})
    assert (data.roles, data.target.task) == (("input", "target", "hard"), "regression")


def test_unused_marks_and_a_skewed_target_are_pointed_out(made):
    told = " ".join(
        table_warnings(made(a=A, source=np.where(CODES == 1, "hard", "soft"), y=np.exp(3 * B).round(5)))
    )
    assert "'source' holds hard and soft" in told
    assert "train on its logarithm" in told


def test_rows_that_are_equal_by_chance_are_no_duplicates(made):
    a = np.random.default_rng(0).normal(23, 2, 200).round(1)
    b = np.random.default_rng(1).normal(23, 2, 200).round(1)
    k = np.where(a > 22, "pass", "fail")
    assert table_warnings(made(a=a, k=k)) == table_warnings(made(a=a, y=(a**3).round(2))) == []
    assert "duplicate" in table_warnings(made(a=np.tile(a, 2), k=np.tile(k, 2)))[0]
    again = np.arange(240) % 200
    assert "duplicate" in table_warnings(made(a=a[again], b=b[again], k=k[again]))[-1]
