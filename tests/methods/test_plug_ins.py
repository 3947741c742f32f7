"""Methods from other packages: found, broken, and gone."""

import json
import sys

import numpy as np
import pytest

import workbench
from workbench.cli.main import run_command
from workbench.errors import SettingError, WorkbenchError
from workbench.methods import gasen
from workbench.methods.registry import find_method, method_keys
from workbench.project.project import Project
from workbench.storage import container
from workbench.storage.project_file import load_project, project_content, save_project

X = np.linspace(-1, 1, 5)[:, None]


def stored(path):
    return container.read(path, container.PROJECT, dict)


def test_a_plug_in_is_imported_only_when_asked_for_and_its_view_not_then(plug_in):
    assert "line" in method_keys()
    assert find_method("gasen") is gasen.METHOD
    assert "tiny_methods" not in sys.modules
    assert len(workbench.train(workbench.read("mexican-hat"), "line").records) == 3
    assert "tiny_methods.view" not in sys.modules


@pytest.mark.parametrize(
    ("key", "cause"), [("absent", "No module named"), ("misnamed", "key"), ("no-method", "must be a Method")]
)
def test_a_broken_plug_in_gives_a_message(plug_in, key, cause, tmp_path, capsys):
    assert run_command(["train", "mexican-hat", "--method", key, "--out", str(tmp_path / "m.ewm")]) == 2
    message = capsys.readouterr().err
    assert f"plug-in {key!r}" in message
    assert cause in message


def test_a_plug_in_that_exits_or_shares_its_key_gives_a_message(installed, tmp_path):
    (tmp_path / "leaving.py").write_text("raise SystemExit('no licence')")
    for name, lines in {"one": "exits = leaving:M\ntwice = a:M", "two": "twice = b:M"}.items():
        (info := tmp_path / f"{name}-1.dist-info").mkdir()
        (info / "entry_points.txt").write_text(f"[ensemble_workbench.methods]\n{lines}")
    with installed(tmp_path):
        for key, cause in (("exits", "no licence"), ("twice", "Uninstall one")):
            with pytest.raises(SettingError, match=cause):
                find_method(key)


def test_a_method_that_needs_hard_samples_need_not_have_a_score(plug_in, tmp_path, capsys):
    out = str(tmp_path / "m.ewm")
    assert run_command(["train", "four-hard-points", "--method", "hard-line", "--json", "--out", out]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["holdout_rows"], result["error"], result["left_out"]) == (0, None, None)
    with pytest.raises(WorkbenchError, match="needs hard samples"):
        workbench.train(workbench.read("mexican-hat"), "hard-line")


def test_a_project_outlives_its_plug_in(orphan, installed, tmp_path):
    project, path = orphan
    outcomes = list(project.comparisons[0].slots())
    assert [bool(each.figures) for each in outcomes] == [True, True]  # from worker processes

    opened = load_project(path)
    (run,), (original,) = opened.runs, project.runs
    assert (run.label, run.summary, run.records) == (original.label, original.summary, original.records)
    assert np.array_equal(run.model.predict(X), original.model.predict(X))
    assert not opened.changes_since(run)
    assert list(opened.comparisons[0].slots()) == outcomes
    with pytest.raises(WorkbenchError, match="'line' is not installed"):
        workbench.repeat(path, 1)
    with pytest.raises(WorkbenchError, match="'line' is not installed"):
        opened.new_run(opened.data, opened.recipe, opened.holdout)

    save_project(opened, again := tmp_path / "again.ewp")
    np.testing.assert_equal(stored(again), stored(path))
    with installed():
        assert np.array_equal(load_project(again).runs[0].detail.slopes, original.detail.slopes)
        assert np.array_equal(workbench.repeat(again, 1).model.predict(X), original.model.predict(X))


@pytest.mark.parametrize(("key", "reason"), [("gone", "not installed"), ("line", "another release")])
def test_an_own_score_and_unknown_settings_are_kept(plug_in, key, reason, tmp_path):
    run = workbench.train(workbench.read("four-hard-points"), "pooled", settings={"generations": 1})
    content = project_content(Project(run.data, runs=[run]))
    content["runs"][0]["recipe"]["method"] = key
    container.write(path := tmp_path / "p.ewp", container.PROJECT, content)
    (opened,) = (project := load_project(path)).runs
    assert (opened.error, opened.outcome, opened.summary) == (run.error, run.outcome, run.summary)
    assert reason in opened.recipe.method.unavailable
    save_project(project, again := tmp_path / "again.ewp")
    np.testing.assert_equal(stored(again), stored(path))
