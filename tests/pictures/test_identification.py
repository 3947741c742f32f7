from dataclasses import replace

import numpy as np
import pytest

from workbench.errors import DataError
from workbench.evaluation.match_curves import ALONE, BAG, ENSEMBLE, ONE, SELECTED, cumulative_matches
from workbench.evaluation.splits import Split
from workbench.model.ensemble import Ensemble, Stack
from workbench.model.output import Output
from workbench.pictures.identification import NO_MATCH, identify_path, match_rows, portraits
from workbench.project.inspecting import run_match_curves
from workbench.project.replay import Replay


def test_known_people_are_named_as_the_model_predicts_them(run, few):
    matches = match_rows(run.model, few, run.split.test)
    found = run.model.prediction(few.matrix(run.model.schema.picture, run.split.test))
    scores = found.probabilities
    assert [match.person for match in matches] == run.model.classes_[found.value].tolist()
    np.testing.assert_allclose([[c.score for c in m.candidates] for m in matches], -np.sort(-scores)[:, :5])
    assert (
        np.mean([m.verdict == few.pictures[r].person for m, r in zip(matches, run.split.test, strict=True)])
        > 0.8
    )


def test_strangers_and_things_that_are_no_ears_get_no_confident_match(run, ears, save, tmp_path):
    assert np.mean([m.verdict == NO_MATCH for m in match_rows(run.model, ears, range(36, 102))]) > 0.85
    save("noise.png", np.random.default_rng(0).integers(256, size=(90, 60, 3), dtype=np.uint8))
    save("black.png", np.zeros((90, 60), np.uint8))
    save("upside-down.png", ears.pictures[0].pixels[::-1])
    assert identify_path(run.model, tmp_path).columns()["match"] == [NO_MATCH] * 3


def test_a_split_vote_is_no_confident_match(run, few):
    biases = np.eye(6, dtype=np.float32)[[0, 0, 1, 2]]
    stack = Stack((np.zeros((4, 6, 60), np.float32),), (biases,), "identity", "softmax")
    voting = {
        "ensemble": Ensemble.equal(stack, rule="vote"),
        "open_set": replace(run.model.open_set, majority=True),
    }
    (match,) = match_rows(replace(run.model, **voting), few, [0])
    assert [candidate.votes for candidate in match.candidates] == [2, 1, 1, 0, 0]
    assert match.doubt == "Nobody has a majority: synthetic-01 has 2 of 4 votes."


def test_a_folder_is_identified_in_path_order(run, few, save, tmp_path):
    for name, row in (("b.png", 0), ("a/z.png", 6), ("c.bmp", 12)):
        save(name, few.pictures[row].pixels)
    (tmp_path / "broken.jpg").touch()
    found = identify_path(run.model, tmp_path)
    assert found.columns()["file"] == ["a/z.png", "b.png", "c.bmp"]
    assert found.columns()["prediction"] == ["synthetic-02", "synthetic-01", "synthetic-03"]
    assert [path for path, _ in found.skipped] == ["broken.jpg"]


def test_a_namesake_in_another_folder_is_no_portrait(run, few):
    swapped = few.relabelled(range(6), "synthetic-02").relabelled(range(6, 12), "synthetic-01")
    assert list(portraits(swapped, ["synthetic-01", "synthetic-03", "absent"], few, 30, run.model)) == [
        "synthetic-03"
    ]


def test_a_portrait_is_a_training_picture_and_never_the_probe(run, few):
    copy = replace(few, pictures=(replace(few.pictures[0], path="elsewhere.png"),))
    for trained in (run.split.train, run.model):
        assert portraits(few, ["synthetic-01"], copy, 0, trained)["synthetic-01"] is few.pictures[1].pixels
    assert portraits(few, ["synthetic-01"], few, 0, np.array([0])) == {}


def test_a_match_curve_by_hand():
    scores = np.array([[0.7, 0.2, 0.1], [0.5, 0.3, 0.2], [0.4, 0.4, 0.2], [0.6, 0.3, 0.1]])
    assert cumulative_matches(
        Output("classification").decide(scores.T).ranking, np.array([0, 1, 1, 2])
    ).tolist() == [0.25, 0.75, 1]


def test_the_curves_of_a_run_agree_with_its_score(run):
    one, bag, selected, alone = run_match_curves(run)
    assert (one.label, bag.label, selected.label, alone.label) == (ONE, BAG, SELECTED, ALONE)
    assert (bag.networks, selected.networks) == (len(run.best.detail.bag), len(run.model.ensemble))
    assert selected.at(1) == pytest.approx(1 - run.error)
    assert [curve.label for curve in run_match_curves(replace(run, replay=Replay()))] == [
        ONE,
        ENSEMBLE,
        ALONE,
    ]
    with pytest.raises(DataError, match="No picture was held out"):
        run_match_curves(replace(run, split=Split(run.split.train, run.split.test[:0])))
