import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from python_calamine import load_workbook

from workbench.cli.main import run_command
from workbench.evaluation.prediction import predict
from workbench.model.ensemble import Ensemble, Stack
from workbench.model.model import Model
from workbench.model.output_ops import unscale
from workbench.model.schema import Input, Schema, Target
from workbench.model.steps import Step
from workbench.tables.matching.new_rows import typed_row


@pytest.mark.parametrize("labels", [("-1", "1"), ("won", "lost"), ("NA", "01", "1")])
def test_labels_stay_as_typed_and_each_probability_carries_its_class(tmp_path, capsys, labels):
    lines = [f"{10 * (i % len(labels)) + i / 100},{labels[i % len(labels)]}" for i in range(36)]
    data, model = str(tmp_path / "data.csv"), str(tmp_path / "model.ewm")
    (tmp_path / "data.csv").write_text("\n".join(["x,y", *lines]))
    assert run_command(["train", data, "--out", model, "--holdout", "0"]) == 0
    capsys.readouterr()
    assert run_command(["predict", model, data]) == 0
    out, err = capsys.readouterr()
    rows = list(csv.DictReader(out.splitlines()))
    assert [f"{row['x']},{row['y']}" for row in rows] == lines
    assert all(row["prediction"] == row["y"] and float(row[f"p({row['y']})"]) > 0.5 for row in rows)
    assert "error rate 0.0%" in err


def constant_members(outputs, classes, rule="mean"):
    biases = np.array(outputs, np.float32)
    weights = np.zeros((*biases.shape, 1), np.float32)
    stack = Stack(
        (weights,), (np.log(biases) if classes else biases,), "identity", "softmax" if classes else "identity"
    )
    schema = Schema((Input("x", "numeric", (), 0, 1),), (Target("y", classes),), ("x", "y"))
    return Model(schema, (), Ensemble.equal(stack, rule=rule))


@pytest.mark.parametrize(
    ("rule", "label", "share", "dissent"), [("mean", "1", 1.75 / 3, 2), ("vote", "0", 1 / 3, 1)]
)
def test_the_label_and_the_scores_come_from_one_rule(command, rule, label, share, dissent):
    model = constant_members([[0.6, 0.4], [0.6, 0.4], [0.05, 0.95]], ("0", "1"), rule)
    (row,) = command(model, "x\n0.5").rows
    assert row["prediction"] == label
    assert float(row["p(1)"]) == pytest.approx(share, abs=1e-3)
    assert float(row["disagreement"]) == pytest.approx(dissent / 3, abs=1e-5)


def test_a_vote_without_a_majority_is_flagged(command):
    (row,) = command(constant_members([[0.9, 0.1], [0.4, 0.6]], ("a", "b"), "vote"), "x\n0.5").rows
    assert (row["prediction"], row["note"]) == ("a", "no majority")


def test_values_and_their_spread_are_in_the_targets_units():
    model = replace(constant_members([[1], [3]], ()), output_steps=(Step.of(unscale, centre=100, scale=10),))
    result = predict(model, typed_row(["0.5"], model.schema))
    assert (result.prediction.value[0], result.prediction.disagreement[0]) == (120, 10)


def test_unseen_categories_and_far_values_are_predicted_and_flagged(model_of, shirts, command):
    text = "colour,a,size,b\nred,9,small,120\ngreen,2,small,120\ngreen,500,small,\n"
    result = command(model_of(shirts), text)
    assert all(row["prediction"] in ("won", "lost") for row in result.rows)
    notes = ["", "unseen colour", "unseen colour; a far outside its range; b missing"]
    assert [row["note"] for row in result.rows] == notes
    assert "Column 'colour': 'green' was not seen in training (rows 2, 3)." in result.err
    assert "Column 'a': 500 is far outside the training range, 1 to 8.25 (row 3)." in result.err


def test_the_score_skips_missing_values_and_counts_unknown_classes_as_wrong(command):
    model = constant_members([[0.9, 0.1]], ("a", "b"))
    result = json.loads(command(model, "x,y\n1,a\n1,A\n1,b\n1,\n1,c", "--json").out)
    assert result["scores"] == {"error": 0.5}
    assert len(result["rows"]) == 5
    assert any("does not know in row 5" in note for note in result["notes"])


RISKY = "x,=name,prediction,code\n0.5,=1+1,<b>,007\n-0.5,@SUM(A1),old,12\n"


def test_text_stays_text_in_csv(command, tmp_path):
    model = constant_members([[0.9, 0.1]], ("=2+2", "b"))
    printed = command(model, RISKY)
    first, second = printed.rows
    assert list(first.items())[:5] == [
        ("x", "0.5"),
        ("'=name", "'=1+1"),
        ("prediction (input)", "<b>"),
        ("code", "007"),
        ("prediction", "'=2+2"),
    ]
    assert second["x"] == "-0.5"
    assert command(model, RISKY, "--out", str(tmp_path / "out.csv")).out == ""
    assert (tmp_path / "out.csv").read_text("utf-8-sig") == printed.out


def test_text_stays_text_and_numbers_are_numbers_in_a_workbook(command, tmp_path):
    command(constant_members([[0.75, 0.25]], ("01", "1")), RISKY, "--out", str(tmp_path / "out.xlsx"))
    sheet = load_workbook(tmp_path / "out.xlsx").get_sheet_by_index(0, load_merged_cells=False)
    header, first, _ = sheet.to_python()
    assert header[:6] == ["x", "=name", "prediction (input)", "code", "prediction", "p(01)"]
    assert first[:6] == [0.5, "=1+1", "<b>", "007", "01", pytest.approx(0.75)]


def test_an_output_can_be_predicted_again(model_of, shirts, command):
    model = model_of(shirts.replace("red", "=red").replace("colour", "=colour"))
    first = command(model, "=colour,a,size,b\n=red,2,small,120")
    (again,) = command(model, first.out).rows
    assert again["p(won)"] == again["p(won) (input)"]
    assert not again["note"]


def test_an_input_that_gave_up_its_name_is_found_again(model_of, shirts, command):
    model = model_of(shirts.replace("colour", "prediction"))
    first = command(model, "prediction,a,size,b\nred,2,small,120")
    (again,) = command(model, first.out).rows
    assert (again["p(won)"], again["note"]) == (first.rows[0]["p(won)"], "")
    columns = {name: [cell] for name, cell in first.rows[0].items()}
    assert model.schema.matrix(columns).min() >= 0


def test_a_bad_destination_is_refused(command, tmp_path):
    result = command(constant_members([[1]], ()), "x\n1", "--out", str(tmp_path / "out.txt"))
    assert result.code == 2
    assert ".csv or .xlsx" in result.err
