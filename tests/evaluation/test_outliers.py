"""A mistyped cell is named, and decides neither a model nor its score. The exports follow trends."""

import runpy

import numpy as np
import onnxruntime
import pytest

import workbench
from workbench.cli.main import run_command
from workbench.evaluation.splits import Holdout, hold_out
from workbench.project.project import Project
from workbench.storage.project_file import load_project, save_project


def table(path, x, y):
    np.savetxt(path, np.column_stack([x, y]), "%.8g", ",", header="a,b,y", comments="")
    return workbench.read(path)


@pytest.mark.parametrize("part", ["train", "test"])
@pytest.mark.parametrize("column", ["a", "y"])
def test_a_mistyped_cell_is_named_and_left_out(part, column, tmp_path, capsys):
    rng, path = np.random.default_rng(0), tmp_path / "d.csv"
    x = rng.standard_normal((200, 2))
    y = 50 + x @ [5, 3] + rng.standard_normal(200)
    clean = workbench.train(data := table(path, x, y), "bagging", refit=False)
    row = getattr(hold_out(data, Holdout()), part)[5]
    (y if column == "y" else x[:, 0])[row] = 5000
    run = workbench.train(table(path, x, y), "bagging", refit=False)
    named = f"row {row + 1} ('{column}' is 5000)"
    assert run.error < 1.2 * clean.error
    assert named in run.summary
    assert ("On all held-out rows, the RMSE would be" in run.summary) == (part == "test")
    assert row not in [*run.split.train, *run.split.test]
    assert run.model.schema.inputs[0].high < 5

    save_project(Project(run.data, run.recipe, runs=[run]), tmp_path / "p.ewp")
    assert load_project(tmp_path / "p.ewp").runs[0].summary == run.summary
    assert run_command(["inspect", str(path)]) == 0
    assert named in capsys.readouterr().out


@pytest.mark.parametrize("product", [False, True])
def test_exports_follow_trends_and_keep_the_sign(product, tmp_path):
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.lognormal(2, 1.5, 300), rng.uniform(1, 10, 300)])
    y = (x.prod(axis=1) if product else x @ [2, 3]) * rng.lognormal(0, 0.01, 300)
    model = workbench.train(table(tmp_path / "d.csv", x, y), "bagging", refit=False).model
    rows = {
        "a": np.array([5000, 300, 5, -900, np.nan, np.inf, 7]),
        "b": np.array([5, 5, 30, 1, 5, 5, np.nan]),
    }
    expected = model.predict(rows)
    assert expected[:3] == pytest.approx([25_000, 1500, 150] if product else [10_015, 615, 100], rel=0.25)
    assert expected[3] == 0
    for name in ("m.py", "m.onnx", "m.ewm"):
        workbench.save(model, tmp_path / name)
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    assert session.run(None, {k: v[:, None] for k, v in rows.items()})[0] == pytest.approx(expected)
    assert runpy.run_path(str(tmp_path / "m.py"))["predict"](rows) == pytest.approx(expected)
    assert workbench.load(tmp_path / "m.ewm").predict(rows).tolist() == expected.tolist()
