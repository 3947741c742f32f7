"""Doubtful labels, put right by a few sure ones."""

import numpy as np
import pytest

import workbench
from workbench import HardSoftClassifier
from workbench.methods.hard_soft.classes.score import ClassScore
from workbench.project.project import Project
from workbench.storage.project_file import load_project, save_project

QUICK = {"members": 1, "generations": 40}


def labelled(seed, soft=300, hard=30, wrong=lambda x: x[:, 0] > 0.6):
    x = np.random.default_rng(seed).uniform(-1, 1, (soft + hard + 1000, 2))
    truth, sure = x[:, 1] > 0.5 * np.sin(4 * x[:, 0]), np.arange(soft + hard) >= soft
    rows = len(sure)
    return x[:rows], truth[:rows] ^ (wrong(x[:rows]) & ~sure), sure, x[rows:], truth[rows:]


@pytest.mark.parametrize(("seed", "soft"), [(0, 300), (1, 300), (2, 1100)])
def test_it_beats_pooling_and_the_sure_labels_alone(seed, soft):
    x, y, hard, *test = labelled(seed, soft)
    model = HardSoftClassifier(**QUICK, random_state=seed)
    rivals = model.fit(x, y).score(*test), model.fit(x[hard], y[hard]).score(*test)
    assert model.fit(x, y, hard=hard).score(*test) > max(rivals) + 0.03


@pytest.mark.parametrize(("wrong", "changed"), [(False, 0), (True, 100)])
def test_right_labels_stay_and_swapped_ones_all_change(wrong, changed):
    x, y, hard, *_ = labelled(3, wrong=lambda x: wrong)
    model = HardSoftClassifier(**QUICK, random_state=0).fit(x, y, hard=hard)
    assert model.history_[-1]["soft labels changed"] == pytest.approx(changed, abs=4)


def test_a_better_level_shows_a_region_that_no_sure_label_lies_in():
    x, y, middle, *test = labelled(4, hard=100)
    levels = np.where(middle & (x[:, 0] < -0.7), 2, middle)
    assert HardSoftClassifier(**QUICK, random_state=0).fit(x, y, hard=levels).score(*test) > 0.93


def test_the_score_is_not_flattered_by_the_soft_label_of_the_same_case(tmp_path):
    rng = np.random.default_rng(0)
    cases = [
        ",".join(map(str, row)) + "," + rng.choice(["no", "yes"]) for row in rng.random((40, 25)).round(3)
    ]
    lines = [f"doubtful,{case}" for case in cases] + [f"sure,{case}" for case in cases[:30]]
    (tmp_path / "t.csv").write_text("\n".join([f"by,{','.join(f'x{j}' for j in range(25))},ill", *lines]))
    data = workbench.read(tmp_path / "t.csv", hard="by", target="ill")
    run = workbench.train(data, settings={"members": 1, "generations": 15})
    assert min(run.own_score.errors.values()) > 0.25
    assert run.own_score.range[0] < 0.5 < run.own_score.range[1]
    save_project(Project(data, runs=[run]), tmp_path / "p.ewp")
    assert load_project(tmp_path / "p.ewp").runs[0].summary == run.summary


@pytest.mark.parametrize(("misses", "verdict"), [(5, "too rough"), (6, "beats the other ways")])
def test_a_winner_needs_six_clear_wins(misses, verdict):
    predictions = {"hard-soft": [0] * 20, "pooled": [1] * misses + [0] * (20 - misses)}
    assert verdict in ClassScore("hard-soft", 10, [0] * 20, predictions, list(range(20))).sentence
