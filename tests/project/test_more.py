"""Train more gives the run that more effort would have, and trains only what is new."""

import json
from dataclasses import replace

import numpy as np
import pytest

import workbench
from workbench.cli.main import run_command
from workbench.data.opening import Request, open_data
from workbench.engine.processes import Workers
from workbench.errors import SettingError
from workbench.project.more import more_obstacle
from workbench.project.project import Project
from workbench.storage.project_file import save_project

X = np.random.default_rng(0).normal(size=(60, 2)).round(3)
TABLE = "a,b,sum,sign\n" + "\n".join(f"{a},{b},{a + b * b:.2f},{'up' if a > b else 'down'}" for a, b in X)


def trained(generations, target=("sum", "sign"), **options):
    data = open_data(Request(pasted=TABLE, target=list(target)))
    return workbench.train(data, "auto", settings={"generations": generations, "steps": 2}, **options)


def assert_same(run, other):
    for one, two in zip(run.parts, other.parts, strict=True):
        assert (one.early_records, one.records, one.summary) == (two.early_records, two.records, two.summary)
        assert np.array_equal(one.split.test, two.split.test)
        assert np.array_equal(one.model.outputs(X), two.model.outputs(X))


@pytest.fixture(scope="module")
def whole():
    return trained(2, miss_cost={"up": 3})


@pytest.fixture
def births(monkeypatch):
    """The generation that is trained."""
    born, share = [], Workers.map
    monkeypatch.setattr(Workers, "map", lambda *args: born.append(args[2][0].born) or share(*args))
    return born


def test_a_saved_run_of_two_targets_goes_on_and_so_does_its_refit(whole, births, tmp_path, capsys):
    run, path = trained(1, miss_cost={"up": 3}), tmp_path / "work.ewp"
    save_project(Project(run.data, runs=[run]), path)
    births.clear()
    assert_same(workbench.train_more(path, 1, generations=1), whole)
    assert set(births) == {2}
    out = str(tmp_path / "model.ewm")
    assert run_command(["train", str(path), "--run", "1", "--more", "1", "--json", "--out", out]) == 0
    assert json.loads(capsys.readouterr().out)["summary"]["sum"] == whole.parts[0].summary
    assert "What has been winning: " in whole.parts[0].summary


def test_a_stopped_run_goes_on_to_its_effort_and_is_refitted(whole):
    stopped = trained(2, stop_after=[1, 2], miss_cost={"up": 3})
    assert_same(workbench.train_more(stopped), whole)
    assert [len(part.records) for part in stopped.parts] == [1, 2]


def test_a_first_generation_of_one_member_has_the_same_curves_when_it_is_taken_over(monkeypatch):
    monkeypatch.setattr("workbench.methods.auto.selection._greedy", lambda products: np.eye(len(products))[0])
    run = trained(1, ["sum"], refit=False)
    assert (
        workbench.train_more(run, generations=1).records[0]["diversity"] == run.records[0]["diversity"] == 0
    )


def test_work_on_other_rows_is_never_taken_over(births):
    run = trained(1, ["sum"], refit=False)
    births.clear()
    more = workbench.train_more(replace(run, holdout=replace(run.holdout, split_seed=5)), generations=1)
    assert len(more.early_records) == len(run.early_records) > 0
    assert set(births) == {1, 2}


def test_a_run_that_cannot_go_on_says_why(whole):
    assert "network cannot go on" in more_obstacle(workbench.train(whole.parts[0].data, "network", holdout=0))
    few = open_data(Request(pasted="\n".join(TABLE.splitlines()[:7]), target="sum"))
    assert "too few rows" in more_obstacle(workbench.train(few, "auto", settings={"steps": 2}, holdout=0))
    for generations in (0, 199, 1.5):
        with pytest.raises(SettingError, match="1 to 198 more"):
            workbench.train_more(whole, generations=generations)
