from dataclasses import replace

import mahotas
import numpy as np
import pytest

from workbench.evaluation.fitting import Recipe, fit
from workbench.evaluation.splits import Holdout, hold_out
from workbench.methods.registry import METHODS
from workbench.model.steps import apply_steps
from workbench.pictures.basis import find_basis
from workbench.pictures.features.nmf import discriminant_basis
from workbench.pictures.features.zernike import zernike_basis
from workbench.pictures.settings import PictureSettings
from workbench.progress import silent


def encoded(images):
    training, _ = hold_out(images, Holdout()).samples(images)
    return training.encode(np.random.default_rng(0), silent)


@pytest.mark.parametrize("seed", range(3))
def test_zernike_magnitudes_agree_with_mahotas_and_survive_rotation(seed):
    picture, basis = np.random.default_rng(seed).random((32, 32)) ** 3, zernike_basis(32, 6)
    disc = np.abs(basis[:, 0]).reshape(32, 32) > 0
    picture /= picture[disc].mean()
    magnitudes = np.abs(picture.ravel() @ basis)
    np.testing.assert_allclose(magnitudes, mahotas.features.zernike_moments(picture, 16, 6, (15.5, 15.5))[1:])
    np.testing.assert_allclose(magnitudes, np.abs(np.rot90(picture).ravel() @ basis))


def test_the_fisher_term_raises_class_separation():
    rng, y = np.random.default_rng(0), np.arange(60) % 4
    # What differs between one person's pictures is stronger than what differs between people.
    parts = rng.random((8, 100)) ** 4
    pictures = np.hstack([0.6 * np.eye(4)[y], 2 * rng.random((60, 4))]) @ parts

    def separation(fisher):
        basis = discriminant_basis(pictures, y, 4, fisher, np.random.default_rng(0))
        assert basis.min() >= 0
        h = pictures @ np.linalg.pinv(basis)
        means = np.array([h[y == person].mean(axis=0) for person in range(4)])
        return means.var(axis=0).sum() / (h - means[y]).var(axis=0).sum()

    assert separation(10) > 2 * separation(0)


def test_the_paper_has_31_features_and_the_default_grows_with_the_people(ears):
    assert encoded(ears.with_features(PictureSettings.preset("paper"))).x.shape == (51, 31)
    crowd = replace(ears, pictures=tuple(replace(p, person=str(i // 2)) for i, p in enumerate(ears.pictures)))
    basis = find_basis(crowd, hold_out(crowd, Holdout()).train, 0)
    assert (len(basis.parts), basis.moments) == (25, 41)


def test_the_basis_shown_is_the_one_that_trains_and_rebuilds_a_new_picture(few, run):
    basis = find_basis(few, hold_out(few, Holdout()).train, 0)
    (step,) = (step for step in run.model.steps if step.op == "decompose")
    np.testing.assert_allclose(basis.unmixing, step.args["unmixing"], atol=1e-4)
    seen, rebuilt = basis.reconstruct(run.split.test[0])
    assert np.std(seen - rebuilt) < 0.7 * seen.std()


def test_held_out_pictures_leave_the_features_unchanged(few):
    noise = np.random.default_rng(0).integers(256, size=(50, 50), dtype=np.uint8)
    pictures = (replace(p, cut=noise) if held else p for p, held in zip(few.pictures, few.test, strict=True))
    assert np.array_equal(encoded(few).x, encoded(replace(few, pictures=tuple(pictures))).x)


@pytest.mark.parametrize("changes", [{}, {"discriminant": False}, {"hog": False, "copies": 0}])
def test_the_stored_steps_give_the_features_that_were_trained_on(few, changes):
    images = few.with_features(few.features.changed(changes))
    training, _ = hold_out(images, Holdout()).samples(images)
    result = encoded(images)
    np.testing.assert_allclose(
        apply_steps(result.steps, training.x), result.x[:: 1 + images.features.copies], atol=2e-3
    )


def test_shuffled_people_score_at_chance(few):
    # Each made-up person gets one picture of each real one.
    pictures = (replace(p, person=str((i + i // 6) % 6)) for i, p in enumerate(few.pictures))
    images = replace(few, pictures=tuple(pictures))
    training, held = hold_out(images, Holdout()).samples(images)
    model = fit(training, Recipe(METHODS["gasen"], METHODS["gasen"].settings()))
    assert np.mean(model.prediction(held.x).value == held.y) < 0.45


@pytest.mark.parametrize(
    "method", [m for m in METHODS.values() if "classification" in m.tasks], ids=lambda m: m.key
)
def test_every_classifier_learns_from_pictures(few, method):
    training, held = hold_out(few, Holdout()).samples(few)
    model = fit(training, Recipe(method, method.settings()))
    assert np.mean(model.prediction(held.x).value == held.y) > 0.8


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_two_blank_pictures_train_without_a_fault(few, preset):
    blank = [replace(few.pictures[0], cut=np.full((9, 9), v, np.uint8), person=str(v)) for v in (0, 255)]
    images = replace(few, pictures=tuple(blank), features=PictureSettings.preset(preset))
    assert np.isfinite(encoded(images).x).all()
