"""A file with the true answers is scored as training would score it."""

import numpy as np

import workbench


def written(path, x, y):
    path.write_text("x,y\n" + "".join(f"{a:.4f},{b}\n" for a, b in zip(x, y, strict=True)))
    return path


def test_a_mistyped_cell_is_named_and_does_not_decide_the_score(command, tmp_path):
    x = np.random.default_rng(0).uniform(0, 10, 120)
    y = (3 * x + np.random.default_rng(1).normal(size=120)).round(2)
    model = workbench.train(workbench.read(written(tmp_path / "a.csv", x, y)), "bagging", refit=False).model
    y[7] = 9000
    said = command(model, written(tmp_path / "b.csv", x, y).read_text()).err
    assert "outlier: row 8 ('y' is 9000). On all rows, the RMSE would be 8" in said
    assert "On 119 rows with a known target" in said
    assert "R² 0.9" in said


def test_a_rare_class_leads_whatever_its_share_of_the_file(command, tmp_path):
    x = np.arange(200.0)
    path = written(tmp_path / "a.csv", x, np.where(x >= 180, "bad", "good"))
    model = workbench.train(workbench.read(path), "bagging", refit=False).model
    said = command(model, "x,y\n1,good\n2,bad\n300,bad\n301,good\n302,bad\n").err
    assert "note: Found 2 of 3 'bad'" in said
    assert "1 of 3 alarms was false" in said
    assert "note: From training: Found" in said
