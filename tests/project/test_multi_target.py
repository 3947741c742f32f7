import csv
import io
import json
import runpy
import shlex

import numpy as np
import onnxruntime
import pytest

import workbench
from workbench.cli.main import run_command
from workbench.errors import DataError, TrainingError
from workbench.evaluation.comparison.running import by_name
from workbench.evaluation.fitting import Fit, Recipe
from workbench.evaluation.splits import Holdout
from workbench.methods.registry import METHODS
from workbench.project.control import Control
from workbench.project.multi_target import again, lacking, planned, train_all
from workbench.project.project import Project, obstacle
from workbench.storage.project_file import load_project, save_project
from workbench.storage.repeat import repeat_texts

SIZE = "size (mm)"
TARGETS = [SIZE, "ok"]
QUICK = {"generations": 3}
RECIPE = Recipe(METHODS["ncl"], METHODS["ncl"].settings(**QUICK))
ROWS = {"a": [0.5, -1, np.nan, 2, 0, 1], "colour": ["red", "amber", "blue", "", "violet", "unseen"]}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Each target has rows, and a colour, that the other lacks."""
    rng, lines = np.random.default_rng(0), [f"a,colour,{SIZE},ok"]
    for i, a in enumerate(rng.normal(size=80).round(3)):
        colour = ("red", "blue", "amber", "violet")[i % 4]
        size = "" if colour == "amber" else round(3 * a + i % 4 + rng.normal(), 3)
        lines.append(f"{a},{colour},{size},{'' if colour == 'violet' else 'yes' if a > 0 else 'no'}")
    path = tmp_path_factory.mktemp("targets") / "parts.csv"
    path.write_text("\n".join(lines))
    return path


@pytest.fixture(scope="module")
def data(path):
    return workbench.read(path, target=TARGETS)


@pytest.fixture(scope="module")
def run(data):
    return workbench.train(data, "ncl", settings=QUICK)


def same(one, other):
    return one.predict(ROWS).tolist() == other.predict(ROWS).tolist()


def test_each_target_gets_the_model_that_it_would_get_alone(path, run):
    for part, name, other in zip(run.parts, TARGETS, TARGETS[::-1], strict=True):
        alone = workbench.read(path, target=name, roles={other: "ignored"})
        alone = workbench.train(alone, "ncl", settings=QUICK)
        assert [item.name for item in part.model.schema.inputs] == ["a", "colour"]
        assert (part.scores, part.model.card["training_rows"]) == (alone.scores, 60)
        assert same(part.model, alone.model)


def test_a_former_target_is_no_input_and_compare_takes_each(data):
    assert data.with_roles({"ok": "target"}).roles == ("input", "input", "ignored", "target")
    assert list(by_name([data])) == [f"parts.csv ({name})" for name in TARGETS]
    assert "does not do regression" in obstacle(METHODS["bel"], data)


def test_the_file_and_the_exports_agree_where_the_targets_know_different_categories(run, tmp_path):
    for suffix in (".ewm", ".py", ".onnx"):
        workbench.save(run.model, tmp_path / f"m{suffix}")
    expected, bounds = run.model.predict(ROWS), run.model.predict_interval(ROWS)
    assert (expected.shape, bounds.shape, np.isnan(bounds[0, :, 0]).tolist()) == ((6, 2), (6, 2, 2), [0, 1])
    assert same(workbench.load(tmp_path / "m.ewm"), run.model)
    module = runpy.run_path(tmp_path / "m.py")
    np.testing.assert_allclose(module["predict_interval"](ROWS), bounds, atol=1e-5)
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    feed = {"a": np.array(ROWS["a"])[:, None], "colour": np.array(ROWS["colour"], object)[:, None]}
    names = [f"prediction({SIZE})", "prediction(ok)", "probabilities(ok)"]
    for sizes, labels, shares in (
        session.run(names, feed),
        (*module["predict"](ROWS).T, module["predict_proba"](ROWS)[1]),
    ):
        np.testing.assert_allclose(sizes.astype(float), expected[:, 0].astype(float), atol=1e-5)
        np.testing.assert_allclose(shares, run.model.predict_proba(ROWS)[1], atol=1e-5)
        assert labels.tolist() == expected[:, 1].tolist()


@pytest.mark.parametrize("header", [True, False])
def test_predict_names_and_scores_each_target(run, path, tmp_path, capsys, header):
    workbench.save(run.model, tmp_path / "m.ewm")
    (tmp_path / "new.csv").write_text("\n".join(path.read_text().splitlines()[1 - header :]))
    assert run_command(["predict", str(tmp_path / "m.ewm"), str(tmp_path / "new.csv")]) == 0
    out, err = capsys.readouterr()
    rows = list(csv.DictReader(io.StringIO(out)))
    own = [f"{name}({SIZE})" for name in ("prediction", "low", "high", "disagreement")]
    own += ["prediction(ok)", "p(ok=no)", "p(ok=yes)", "disagreement(ok)", "note"]
    assert list(rows[0]) == ["a", "colour", *TARGETS, *own]
    assert f"{SIZE}: unseen colour" in rows[2]["note"]
    assert all(f"{name}: On 60 rows with a known target" in err for name in TARGETS)


def stopped(data, when):
    run, control = planned(data, RECIPE, Holdout()), Control()
    train_all(run, control, lambda part: control.stop() if when(run) else None)
    return run


def test_stop_leaves_a_model_for_each_target_and_the_copied_command_repeats_it(data, tmp_path, capsys):
    run = stopped(data, lambda run: len(run.parts[0].records) == 2)
    assert (run.status, run.stopped_at, lacking(run)) == ("stopped", [2, 1], "")
    words = shlex.split(repeat_texts(run).command)
    assert run_command([*words[words.index("train") : -1], str(tmp_path / "m.ewm"), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["target"], result["scores"]) == (TARGETS, run.scores)
    assert same(workbench.load(tmp_path / "m.ewm"), run.model)


def test_a_target_that_stop_left_without_a_model_is_named(data):
    run = stopped(data, lambda run: True)
    assert (run.model.schema.target.name, lacking(run)) == (SIZE, "The run ended before 'ok' had a model.")


def test_a_refit_that_is_stopped_halfway_keeps_every_scored_model(data):
    run = planned(data, RECIPE, Holdout())
    control = Control(lambda *_, **__: control.stop() if run.parts[0].refitted_model else None)
    train_all(run, control)
    assert run.model.parts == tuple(part.scored_model for part in run.parts)
    assert not again(run, 2).holdout.refit


def test_a_failure_names_its_target_and_ends_the_run(data, monkeypatch):
    def diverge(fit):
        raise TrainingError("Training diverged.")

    monkeypatch.setattr(Fit, "__iter__", diverge)
    run = planned(data, RECIPE, Holdout())
    with pytest.raises(TrainingError, match=r"size \(mm\): Training diverged"):
        train_all(run, Control())
    assert [part.status for part in run.parts] == ["failed", "stopped"]


def test_a_project_keeps_every_target_and_the_one_shown(data, run, tmp_path):
    save_project(Project(data, runs=[run], selected=run.parts[1], opened_model=run.model), tmp_path / "p.ewp")
    opened = load_project(tmp_path / "p.ewp")
    assert (opened.targets, opened.shown, opened.runs[0].summary) == (TARGETS, 1, run.summary)
    assert opened.runs[0].data is opened.data
    assert same(opened.whole_model, run.model)
    assert same(opened.opened_model, run.model)


def test_an_estimator_fits_each_column_of_y_on_the_rows_that_have_it():
    pandas = pytest.importorskip("pandas")
    x = pandas.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["a", "b"])
    y = pandas.DataFrame({"u": x.a + x.b, "v": (x.a * x.b).where(x.index > 4)})
    both = workbench.NCLRegressor(**QUICK, random_state=0).fit(x, y)
    alone = workbench.NCLRegressor(**QUICK, random_state=0).fit(x[5:], y.v[5:])
    np.testing.assert_array_equal(both.predict(x)[:, 1], alone.predict(x))
    np.testing.assert_array_equal(both.predict_interval(x, 0.8)[:, 1], alone.predict_interval(x, 0.8))
    assert both.fit(x, y.u).predict(x).shape == (40,)
    with pytest.raises(DataError, match="'u' is in both X and y"):
        both.fit(x.assign(u=y.u), y)
