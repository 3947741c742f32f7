import csv
import io

import pytest

import workbench
from workbench.cli.main import run_command

INPUTS = ["clay", "sand", "water", "heat", "fuel", "made", "damp"]


@pytest.fixture
def optimise(kiln, tmp_path, capsys):
    workbench.save(kiln.model, tmp_path / "kiln.ewm")
    return lambda *options: (
        run_command(["optimise", str(tmp_path / "kiln.ewm"), *options]),
        *capsys.readouterr(),
    )


def test_the_answers_can_be_predicted_and_explained_again(optimise, kiln, command):
    code, out, _ = optimise(
        "--max", "grade=pass", "--fix", "heat=160..170.5", "--fix", "Fuel=gas", "--count", "2"
    )
    answers = list(csv.DictReader(io.StringIO(out)))
    assert (code, len(answers)) == (0, 2)
    assert list(answers[0])[:9] == [*INPUTS, "prediction(strength)", "low(strength)"]
    assert all(160 <= float(row["heat"]) <= 170.5 and row["fuel"] == "gas" for row in answers)
    for answer, row in zip(answers, command(kiln.model, out, "--explain").rows, strict=True):
        for target, column in (("cost", "prediction(cost)"), ("grade", "p(grade=pass)")):
            effects = sum(float(row[f"effect({target}={name})"]) for name in INPUTS)
            assert float(row[f"baseline({target})"]) + effects == pytest.approx(float(answer[column]))


def test_one_target_has_plain_columns(kiln, command):
    found = command(kiln.model.parts[0], f"{','.join(INPUTS)}\n30,30,40,,peat,2031-01-01,\n", "--explain")
    assert list(found.rows[0])[-9:] == ["baseline", *(f"effect({name})" for name in INPUTS), "note"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "Give a goal"),
        ("--max hardness", "no target 'hardness'"),
        ("--max grade", "name one, as in grade="),
        ("--aim cost=nan", "must be a number"),
        ("--aim p(grade=pass)=2", "from 0 to 1"),
        ("--max cost --min cost", "two goals"),
        ("--max cost --count 0", "from 1 to 50"),
        ("--max cost --fix heat", "needs a value"),
        ("--max cost --fix heat=hot", "not a number"),
        ("--max cost --fix heat=200..100", "is empty"),
        ("--max cost --fix clay=3.2..3.8", "whole number"),
        ("--max cost --fix fuel=peat", "none of its categories"),
        ("--max cost --fix heat=200 --fix heat=210", "twice"),
    ],
)
def test_what_cannot_be_asked_is_refused(optimise, options, message):
    code, out, err = optimise(*options.split())
    assert (code, out) == (2, "")
    assert message in err
