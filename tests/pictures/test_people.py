"""The threshold, the measures, alignment, enrolling and verification, on one trained model."""

import csv
import json
import runpy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
from PIL import Image
from sklearn.metrics import det_curve

import workbench
from workbench.cli.main import run_command
from workbench.errors import DataError, SettingError
from workbench.evaluation.biometrics import Measures, score_folder
from workbench.model.open_set import OpenSet, normalised
from workbench.pictures.enrolment import changed, newcomers
from workbench.pictures.identification import identify, match_rows
from workbench.project.inspecting import run_measures


def some(images, rows, **changes):
    return replace(images, pictures=tuple(replace(images.pictures[row], **changes) for row in rows))


@pytest.mark.parametrize(("rate", "people"), [(0.01, 40), (0.05, 40), (0.05, 3), (0.3, 10)])
def test_the_threshold_lets_the_stated_share_of_strangers_through(rate, people):
    earlier, later = np.random.default_rng(people).normal(0, 0.1, (2, 4000, 40))
    test = OpenSet(np.ones(1), 0.0, earlier).at_rate(rate)
    passed = test.similarities(later[:, :people], people).max(axis=1) >= test.threshold(people)
    assert 0.6 * rate < passed.mean() < 1.3 * rate


def test_cohort_normalisation_by_hand():
    found = normalised(np.array([[0.1, 0.6, 0.3, 0.0], [0.5, 0.5, -0.2, -0.3]]))
    np.testing.assert_allclose(found, [[-0.1, 0.4, 0.1, -0.2], [0.25, 0.25, -0.45, -0.55]])


def test_a_rate_is_kept_in_the_file_and_a_wild_one_refused(run, tmp_path):
    workbench.save(run.model.at_stranger_rate(0.01), tmp_path / "m.ewm")
    assert workbench.load(tmp_path / "m.ewm").match_threshold > run.model.match_threshold
    with pytest.raises(SettingError, match="not 5"):
        run.model.at_stranger_rate(5)


def test_the_equal_error_rate_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    genuine, impostor = np.sort(rng.normal(2, 1, 500)), np.sort(rng.normal(0, 1, 9000))
    matched, missed, _ = det_curve(np.arange(9500) < 500, np.r_[genuine, impostor])
    measures = Measures(genuine, impostor, np.array([-np.inf, 1, 2, 3]), np.array([0, 1.5]), False)
    assert measures.equal_error_rate == pytest.approx(matched[np.abs(matched - missed).argmin()], abs=0.002)
    assert measures.at(1.2) == (0.5, 0.5)
    assert measures.detection[1][-1] == 0.75


def test_the_measures_of_a_run_count_as_its_matches_do(run, few):
    measures, matches = run_measures(run), match_rows(run.model, few, run.split.test)
    right = [m.verdict == few.pictures[row].person for m, row in zip(matches, run.split.test, strict=True)]
    assert (len(measures.genuine), len(measures.impostor), measures.simulated) == (18, 90, True)
    assert measures.at(run.model.match_threshold)[1] == pytest.approx(np.mean(right))


@pytest.mark.parametrize(("turn", "shift"), [(20, (0, 0)), (0, (19, 0)), (0, (0, -29))])
def test_a_loosely_framed_picture_is_named(run, few, turn, shift):
    pictures = [few.pictures[row] for row in run.split.test[::2]]
    moved = [Image.fromarray(picture.pixels).rotate(turn, translate=shift) for picture in pictures]
    assert np.mean(run.model.predict(moved) == [picture.person for picture in pictures]) > 0.85


def test_the_mirrored_ear_is_found_when_asked_for(run, few):
    found = identify(run.model, some(few, [3, 9]).mirrored([1]), mirror=True)
    assert [match.verdict for match in found.matches] == ["synthetic-01", "synthetic-02"]
    assert found.columns()["mirrored"] == ["no", "yes"]
    assert found.model.match_threshold > run.model.match_threshold


def test_a_labelled_folder_is_scored_and_training_pictures_are_told(run, ears):
    score = score_folder(identify(run.model, some(ears, [*run.split.train[:12], 40])))
    assert score.labels[-1] == "synthetic-07"
    assert (score.figures["accuracy"], score.figures["strangers_passed"]) == (1, 0)
    assert score.lines[-1].startswith("All of the 12 pictures were trained on")
    assert score_folder(identify(run.model, some(ears, [0, 1], path="holiday.jpg"))) is None


def test_people_are_enrolled_and_removed(run, ears):
    model = changed(run.model, some(ears, [36, 37, 38]), ["synthetic-02"])
    verdicts = [match.verdict for match in match_rows(model, ears, [3, 9, 39])]
    assert verdicts == ["synthetic-01", "no confident match", "synthetic-07"]
    assert model.card["summary"].endswith("1 person was enrolled.")
    for images, removed, reason in (
        (some(ears, [0]), [], "already has synthetic-01"),
        (None, ["nobody"], "has nobody called"),
        (None, run.model.classes_[1:].tolist(), "at least two"),
        (some(ears, [40], cut=np.zeros((20, 20), np.uint8)), [], "is blank"),
    ):
        with pytest.raises(DataError, match=reason):
            changed(run.model, images, removed)


def test_networks_with_an_output_for_each_person_give_way_on_enrolling(ears):
    paper = some(ears, range(24)).with_features(ears.features.preset("paper"))
    model = workbench.train(paper, preset="paper", settings={"steps": 5, "generations": 1}).model
    after = changed(model, some(ears, [36, 37, 38]), [])
    assert after.predict(ears.pictures[36].pixels).tolist() == ["synthetic-07"]
    assert "decide alone" in after.card["summary"]


@pytest.mark.parametrize(
    ("names", "people"),
    [
        (["1.png", "2.png"], ["ann"]),
        (["IMG_1.png", "IMG_2.png"], ["ann"]),
        (["bo/1.png", "bo/2.png"], ["bo"]),
        (["bo/1.png", "cy/1.png"], ["bo", "cy"]),
        (["126_1.png", "126_2.png"], ["126"]),
        (["126_1.png", "127_1.png"], ["126", "127"]),
    ],
)
def test_who_is_in_a_folder_of_newcomers(run, save, tmp_path, names, people):
    for name in names:
        save(f"ann/{name}")
    assert list(newcomers(run.model, workbench.read(tmp_path / "ann")).people) == people


def test_the_commands(run, ears, save, tmp_path, capsys):
    def command(*arguments):
        code = run_command(list(map(str, arguments)))
        return code, capsys.readouterr().out

    workbench.save(run.model, model := tmp_path / "m.ewm")
    first, second = (save(f"ann/{row}.png", ears.pictures[row].pixels) for row in (60, 61))
    assert command("verify", model, first, second)[1].startswith("The same person")
    assert not json.loads(command("verify", model, first, ears.files[70], "--json")[1])["same"]
    assert command("enrol", model, tmp_path / "ann", "--out", model) == (
        0,
        "Enrolled ann, from 2 pictures.\n",
    )
    noise = save("noise.png", np.random.default_rng(0).integers(256, size=(90, 60), dtype=np.uint8))
    assert command("verify", model, noise, noise)[1].startswith("No confident match")
    (row,) = csv.DictReader(command("predict", model, ears.files[62])[1].splitlines())
    assert (row["prediction"], row["match"]) == ("ann", "confident")
    assert float(row["similarity"]) > workbench.load(model).match_threshold
    assert command("enrol", model, "--out", model)[0] == command("verify", model, first, model)[0] == 2


def test_exports_take_any_size_and_turn_a_black_picture_away(run, ears, save, tmp_path):
    large = np.asarray(Image.fromarray(ears.pictures[3].pixels).convert("L").resize((1001, 1503)))
    pictures = {"large.png": large, "black.png": np.zeros((9, 30), np.uint8)}
    for suffix in (".py", ".onnx"):
        workbench.save(run.model, tmp_path / f"model{suffix}")
    module, session = (
        runpy.run_path(tmp_path / "model.py"),
        onnxruntime.InferenceSession(tmp_path / "model.onnx"),
    )
    for name, pixels in pictures.items():
        expected = workbench.identify(run.model, path := save(name, pixels))["similarity"]
        similarity, confident = session.run(["similarity", "confident"], {"pixels": pixels[None]})
        for found in (module["identify"](pixels), module["identify"](path)):
            np.testing.assert_allclose([found["similarity"], similarity], [expected] * 2, atol=1e-4)
            assert found["confident"].tolist() == confident.tolist() == [name == "large.png"]
    script = subprocess.run(
        [sys.executable, "-I", tmp_path / "model.py", path], capture_output=True, text=True
    )
    assert next(csv.DictReader(script.stdout.splitlines()))["match"] == "no confident match"
