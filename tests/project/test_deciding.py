import json
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import workbench
from workbench.cli.main import run_command
from workbench.errors import DataError, SettingError
from workbench.evaluation.decisions import Decision
from workbench.project.deciding import decided, sweep_of
from workbench.project.project import Project
from workbench.storage.project_file import load_project, save_project
from workbench.storage.repeat import repeat_texts

QUICK = {"method": "gasen", "settings": {"networks": 3, "generations": 1, "steps": 15}}


@pytest.fixture
def path(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 2))
    late, lost = (x[:, 0] + rng.normal(0, 0.7, 300) > 1.3), (x[:, 1] + rng.normal(0, 0.7, 300) > 1)
    lines = [
        f"{a:.4f},{b:.4f},{'>=5' if c else '<5'},{'>=5' if d else '<5'}"
        for (a, b), c, d in zip(x, late, lost, strict=True)
    ]
    (tmp_path / "loans.csv").write_text("\n".join(["a,b,late,lost", *lines]))
    return tmp_path / "loans.csv"


@pytest.fixture
def data(path):
    return workbench.read(path, target="late")


def test_both_models_the_score_and_the_card_follow_the_threshold(data):
    run = workbench.train(data, threshold={">=5": 0.1}, **QUICK)
    held = data.samples(run.model.schema, run.split.test)
    alarms = run.scored_model.prediction(held.x).probabilities[:, 1] >= 0.1
    assert run.refitted_model.threshold == run.scored_model.threshold
    assert run.error == run.model.card["error"] == np.mean(alarms != held.y)
    assert (run.assessment.rare.found, run.assessment.rare.alarms) == (held.y[alarms].sum(), alarms.sum())
    assert "at least 0.1." in run.model.card["summary"]
    assert "by hand" not in run.summary


@pytest.mark.parametrize("rule", ["mean", "vote"])
def test_the_cost_chooses_without_the_held_out_rows(path, rule):
    """A vote has no out-of-fold predictions of its own, and so takes further fits."""
    head, *lines = path.read_text().splitlines()
    path.write_text("\n".join([head, *lines[:200]]))
    flipped = [line.translate(str.maketrans({"<": ">=", ">": "<", "=": ""})) for line in lines[200:]]
    runs = []
    for rows in (lines[200:], flipped):
        (test := path.with_name("test.csv")).write_text("\n".join([head, *rows]))
        data = workbench.read(path, target="late", test=test, roles={"lost": "ignored"})
        settings = QUICK["settings"] | {"rule": rule}
        runs.append(workbench.train(data, "gasen", settings=settings, miss_cost={">=5": 8}))
    assert runs[0].model.threshold == runs[1].model.threshold
    assert runs[0].model.threshold.probability < 0.5
    assert runs[0].error + runs[1].error == pytest.approx(1)


def test_a_threshold_set_by_hand_is_declared_wherever_the_run_goes(data, tmp_path):
    run = workbench.train(data, **QUICK)
    before = run.summary
    vars(run).update(decided(run, Decision(1, 0.2, by_hand=True)))
    save_project(Project(data, runs=[run]), tmp_path / "p.ewp")
    (opened,) = load_project(tmp_path / "p.ewp").runs
    for same in (run, opened, workbench.repeat(tmp_path / "p.ewp", 1)):
        assert all("by hand" in text for text in (same.summary, same.outcome, same.model.card["summary"]))
        assert (same.model.threshold.probability, same.scores) == (0.2, run.scores)
    assert sweep_of(opened).cheapest(5) == sweep_of(run).cheapest(5)
    assert replace(opened, **decided(opened, None)).summary == before


def test_a_copied_command_gives_each_target_its_threshold(path, monkeypatch, capsys):
    monkeypatch.chdir(path.parent)
    data = workbench.read(path, target=["late", "lost"])
    run = workbench.train(data, threshold={"late:<5": 0.9}, miss_cost={"lost:>=5": 4}, refit=False, **QUICK)
    words = shlex.split(repeat_texts(run).command)
    assert run_command([*words[words.index("train") :], "--json"]) == 0
    chosen = run.parts[1].model.threshold.probability
    assert json.loads(capsys.readouterr().out)["threshold"] == {"late": ["<5", 0.9], "lost": [">=5", chosen]}
    with pytest.raises(SettingError, match="several targets"):
        workbench.train(data, threshold={"<5": 0.9})


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"threshold": {"yes": 0.2}}, "Choose among '<5', '>=5'"),
        ({"threshold": {"<5": 20}}, "below 1"),
        ({"threshold": {"<5": "low"}}, "below 1"),
        ({"threshold": 0.2}, "name the class"),
        ({"miss_cost": {"<5": 0}}, "A miss costs from"),
        ({"threshold": {"<5": 0.2}, "miss_cost": {">=5": 3}}, "not two"),
    ],
)
def test_a_request_that_makes_no_sense_is_refused(data, keywords, cause):
    with pytest.raises(SettingError, match=cause):
        workbench.train(data, **keywords)


def test_a_run_without_out_of_fold_predictions_says_why(data):
    old = load_project(Path(__file__).parents[1] / "storage" / "fixtures" / "project-1.ewp").runs[0]
    with pytest.raises(DataError, match=r"release 0\.1\.0"):
        sweep_of(old)
    with pytest.raises(DataError, match="stopped"):
        workbench.train(data, "bel", stop_after=1, miss_cost={">=5": 3})
