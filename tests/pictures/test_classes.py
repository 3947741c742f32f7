"""People or ordinary classes, and folders of test pictures."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_digits

import workbench
from workbench.errors import DataError
from workbench.evaluation.splits import Holdout, hold_out
from workbench.model.resizing import picture_rows
from workbench.pictures.folder import images_from_json
from workbench.pictures.reading import read_picture, resized
from workbench.pictures.subject import guess_subject

TINTS = {"red": (1, 0.85, 0.85), "green": (0.85, 1, 0.85), "blue": (0.85, 0.85, 1)}


def test_ears_are_people_and_digits_are_classes(ears):
    assert ears.of_people
    assert replace(ears, pictures=ears.pictures[:12]).of_people
    digits = load_digits()
    for side in (8, 64):
        pictures = [resized((15 * x).astype(np.uint8), (side, side)) for x in digits.images[:50]]
        assert guess_subject(list(zip(map(str, digits.target), pictures, strict=False)))[0] == "classes"


def test_classes_that_differ_only_in_colour(ears, save, tmp_path, check_exports):
    for row in range(24):
        name = list(TINTS)[row % 3]
        save(
            f"tints/{name}/{row}.png",
            (resized(ears.pictures[row].pixels, (48, 32, 3)) * TINTS[name]).astype(np.uint8),
        )
    images = workbench.read_pictures(tmp_path / "tints", copies=2)
    assert images.summary == "24 pictures of 3 classes."
    assert "compared in grey" in images.with_subject("people").about_subject
    run = workbench.train(images, refit=False, holdout=0.4, settings={"generations": 1})
    assert run.error == 0
    columns = workbench.identify(run.model, tmp_path / "tints" / "red")
    assert {"class_1", "actual"} <= columns.keys()
    assert not {"match", "similarity"} & columns.keys()
    check_exports(run.model, np.random.default_rng(0).integers(256, size=(2, 30, 250, 3), dtype=np.uint8))
    with pytest.raises(DataError, match="ordinary classes"):
        workbench.enrol(run.model, remove="red")


@pytest.mark.parametrize(
    ("training", "test", "named"),
    [("all/train", "all/test", False), ("all", "later", True), ("all", "all/later", True)],
)
def test_a_test_folder_is_held_out(save, tmp_path, training, test, named):
    for name in ("ann/1", "ann/2", "bo/1", "bo/2"):
        save(f"{training}/{name}.png")
    for name in ("ann/1", "bo/1", "cy/1"):
        save(f"{test}/{name}.png")
    images = workbench.read_pictures(tmp_path / "all", test=tmp_path / test if named else None)
    for each in (images, images_from_json(images.stored([])["images"])):
        split = hold_out(each, Holdout())
        assert (list(each.people), len(split.train), len(each.strangers)) == (["ann", "bo"], 4, 1)
        assert all(
            (tmp_path / test).samefile((each.folder / each.pictures[r].path).parents[1]) for r in split.test
        )
    assert images.with_first(0).test is None
    with pytest.raises(DataError, match="holds the training pictures too"):
        workbench.read_pictures(tmp_path / "all", test=tmp_path)


@pytest.mark.parametrize("seed", range(8))
def test_pixels_of_any_size_are_resized_as_a_file_is(seed, save):
    rng = np.random.default_rng(seed)
    sides = rng.integers(8, [200, 500, 1500, 2100][seed % 4], 2)
    pixels = np.asarray(
        Image.fromarray(rng.integers(256, size=(40, 40, 3), dtype=np.uint8)).resize(sides.tolist())
    )
    for shape in ((96, 64), (224, 154, 3)):
        expected = resized(read_picture(save("any.bmp", pixels)), shape)
        assert np.array_equal(picture_rows(pixels, shape)[0], expected.ravel())


@pytest.mark.parametrize(
    "pixels", [np.zeros(9), np.zeros((2, 9, 9, 2)), np.full((9, 9), 0.5), np.full((9, 9), np.nan)]
)
def test_what_is_no_picture_is_refused(run, pixels):
    with pytest.raises(DataError, match="A picture"):
        run.model.predict(pixels)
