import json
import shutil
import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageFile

from workbench.errors import DataError
from workbench.evaluation.splits import Holdout, hold_out
from workbench.pictures import folder as image_folder
from workbench.pictures.folder import images_from_json, load_images, load_many
from workbench.pictures.grouping import guess_grouping, people_by
from workbench.pictures.reading import read_picture
from workbench.progress import Cancelled


@pytest.mark.parametrize("suffix", ["pgm", "bmp", "png", "tif", "TIFF"])
def test_every_lossless_format_gives_the_same_pixels(save, ears, suffix):
    assert np.array_equal(read_picture(save(f"a.{suffix}")), ears.pictures[0].pixels)


@pytest.mark.parametrize("suffix", ["png", "tif", "pgm"])
@pytest.mark.parametrize("factor", [16, 256, 257])
def test_a_deep_picture_equals_its_8_bit_twin(save, ears, suffix, factor):
    pixels = ears.pictures[0].pixels
    assert np.array_equal(read_picture(save(f"a.{suffix}", pixels.astype(np.uint16) * factor)), pixels)


def test_a_dark_16_bit_picture_is_not_taken_for_a_12_bit_one(save, ears):
    pixels = ears.pictures[0].pixels // 20
    assert np.array_equal(read_picture(save("a.png", pixels.astype(np.uint16) * 257)), pixels)


def deep(pixels, peak):
    """As a camera would give them, with every level in use."""
    noise = np.random.default_rng(0).uniform(size=pixels.shape) * (pixels < 255)
    return ((pixels + noise) * (peak / 255.5)).astype(np.uint16)


@pytest.fixture
def bright(ears):
    pixels = ears.pictures[0].pixels
    return (pixels * (255 / pixels.max())).round().astype(np.uint8)


def assert_alike(path, twin):
    assert np.abs(read_picture(path).astype(int) - twin).max() <= 2


@pytest.mark.parametrize("peak", [260, 1023, 4090, 4100, 4500, 16383, 65535])
def test_a_camera_picture_is_like_its_8_bit_twin(save, bright, peak):
    assert_alike(save("a.png", deep(bright, peak)), bright)


def test_a_dark_picture_that_states_its_depth_stays_dark(tmp_path, bright):
    samples = deep(bright // 5, 4095).astype(">u2")
    (tmp_path / "a.pgm").write_bytes(b"P5 %d %d 4095\n" % bright.shape[::-1] + samples.tobytes())
    assert_alike(tmp_path / "a.pgm", bright // 5)


def test_no_small_change_of_the_peak_changes_the_brightness_much(save, bright):
    small = bright[::4, ::4]
    means = [read_picture(save("a.tif", deep(small, peak))).mean() for peak in np.geomspace(200, 65535, 200)]
    assert np.abs(np.diff(np.log(means))).max() < 0.15


@pytest.mark.parametrize("peak", [1, 1.01, 255])
def test_floats_are_like_their_8_bit_twin(save, bright, peak):
    assert_alike(save("a.tif", (bright * (peak / 255)).astype(np.float32)), bright)


@pytest.mark.parametrize("peak", [4095, 65535])
@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"byteorder": ">"},
        {"compression": "zlib"},
        {"compression": "zlib", "byteorder": ">"},
        {"tile": (32, 32)},
    ],
)
def test_a_deep_colour_tiff_is_like_its_8_bit_twin(tmp_path, bright, peak, layout):
    twin = np.dstack([bright, bright // 2, bright[::-1]])
    turned = [(0x0112, "H", 1, 6)]
    tifffile.imwrite(tmp_path / "a.tif", np.rot90(deep(twin, peak)), extratags=turned, **layout)
    assert_alike(tmp_path / "a.tif", twin)


def test_12_bits_of_colour_in_png_and_ppm(tmp_path, bright):
    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    twin = np.dstack([bright, bright // 2, bright[::-1]])
    samples, size = deep(twin, 4095).astype(">u2"), bright.shape[::-1]
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in samples))
    chunks = b"IHDR" + struct.pack(">II5B", *size, 16, 2, 0, 0, 0), b"IDAT" + rows, b"IEND"
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks)))
    (tmp_path / "a.ppm").write_bytes(b"P6 %d %d 65535\n" % size + samples.tobytes())
    assert_alike(tmp_path / "a.png", twin)
    assert_alike(tmp_path / "a.ppm", twin)


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("byteorder", "<>")
@pytest.mark.parametrize(("step", "dtype"), [(1, np.uint8), (16, np.uint16), (257, np.uint16)])
def test_white_is_zero(tmp_path, bright, step, dtype, byteorder, compression):
    samples = (255 - bright).astype(dtype) * step
    choices = {"photometric": "miniswhite", "byteorder": byteorder, "compression": compression}
    tifffile.imwrite(tmp_path / "a.tif", samples, **choices)
    assert np.array_equal(read_picture(tmp_path / "a.tif"), bright)


def test_pictures_are_told_by_content(save, ears, tmp_path):
    for person in ("p01", "p02"):
        save("a.gif").rename(tmp_path / f"{person}.smile")
        save("a.webp", lossless=True).rename(tmp_path / f"{person}.dark")
    (tmp_path / "weights.csv").write_text("BMI,age\n20,30\n" * 9)
    (tmp_path / "notes").write_text("P1 P2 P3\n1 2 3\n")
    images = load_images(tmp_path)
    assert images.people == {"p01": [0, 1], "p02": [2, 3]}
    assert len(np.unique(images.matrix((96, 64), range(4)), axis=0)) == 1
    assert all(reason.startswith("not a picture file") for _, reason in images.skipped)


def test_grey_saved_as_colour_gives_the_same_row(save, ears, tmp_path):
    pixels = ears.pictures[0].pixels
    save("a.png")
    save("b.png", np.dstack([pixels] * 3))
    save("c.png", np.dstack([pixels] * 3 + [np.full_like(pixels, 255)]))
    assert len(np.unique(load_images(tmp_path).matrix((96, 64), range(3)), axis=0)) == 1


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_exif_rotation_is_undone(save, ears, suffix, orientation, turns):
    pixels, exif = ears.pictures[0].pixels, Image.Exif()
    exif[0x0112] = orientation
    quality = {"quality": 100} if suffix == "jpg" else {}
    read = read_picture(save(f"a.{suffix}", np.rot90(pixels, turns), exif=exif, **quality))
    np.testing.assert_allclose(read, pixels, atol=2 * (suffix == "jpg"))


def test_a_picture_past_the_limit_is_refused_without_being_decoded(tmp_path, monkeypatch):
    (tmp_path / "huge.pgm").write_bytes(b"P5 9000 9000 255\n")
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda image: pytest.fail("decoded"))
    with pytest.raises(DataError, match="9,000 × 9,000 is past the limit of 64 million pixels"):
        read_picture(tmp_path / "huge.pgm")


def test_good_pictures_load_and_each_other_file_has_its_reason(save, tmp_path):
    for name in ("Zoe\u0308/1.png", "Zoe\u0308/2.JPG", "张伟/耳朵.bmp", "张伟/._耳朵.bmp"):
        save(name)
    save("张伟/dot.png", np.zeros((2, 2), np.uint8))
    cut = save("张伟/cut.jpg")
    cut.write_bytes(cut.read_bytes()[:900])
    (tmp_path / "Thumbs.db").write_bytes(b"\0")
    (tmp_path / "张伟/empty.png").touch()
    images = load_images(tmp_path)
    assert images.people == {"Zoë": [0, 1], "张伟": [2]}
    assert {path.split("/")[-1]: " ".join(reason.split()[:3]) for path, reason in images.skipped} == {
        "Thumbs.db": "not a picture",
        "._耳朵.bmp": "hidden",
        "cut.jpg": "damaged or cut",
        "dot.png": "2 × 2",
        "empty.png": "not a PGM,",
    }


@pytest.mark.parametrize("suffix", ["pgm", "bmp", "png", "jpg", "tif", "gif", "webp"])
def test_a_damaged_file_is_read_or_refused_and_never_crashes(save, suffix):
    path, rng, refused = save(f"a.{suffix}"), np.random.default_rng(0), 0
    whole = np.frombuffer(path.read_bytes(), np.uint8)
    for _ in range(40):
        damaged = whole[: rng.choice([len(whole), rng.integers(130, len(whole))])].copy()
        damaged[rng.integers(130, size=2)] = rng.integers(256, size=2)
        path.write_bytes(damaged.tobytes())
        try:
            assert read_picture(path).dtype == np.uint8
        except DataError:
            refused += 1
    assert refused


@pytest.mark.parametrize(
    ("paths", "people"),
    [
        ("012_1.bmp 012_3.bmp 013_1.bmp 013_2.bmp", "012 012 013 013"),
        ("007_left_ear.jpg 007_up_ear.jpg 008_left_ear.jpg 008_up_ear.jpg", "007 007 008 008"),
        ("7_left_1.jpg 7_left_2.jpg 7_up_1.jpg 7_up_2.jpg 8_left_1.jpg 8_up_1.jpg", "7 7 7 7 8 8"),
        ("ann_lee_1.png ann_lee_2.png ann_wu_1.png ann_wu_2.png", "ann_lee ann_lee ann_wu ann_wu"),
        ("ann1.png ann2.png bob1.png bob12.png", "ann ann bob bob"),
        ("ann.jpg ann(2).jpg bob.jpg bob(2).jpg", "ann ann bob bob"),
        ("ann/1.png ann/more/2.png bob/1.png", "ann ann bob"),
        ("set/train/ann/1.png set/test/ann/2.png set/train/bob/1.png", "ann ann bob"),
        ("train/01_1.png test/01_2.png train/02_1.png test/02_2.png", "01 01 02 02"),
        ("s01_a_1.png s01_b_1.png s02_a_1.png s02_b_1.png", "s01 s01 s02 s02"),
    ],
)
def test_the_grouping_is_guessed(paths, people):
    assert people_by(guess_grouping(paths.split()), paths.split()) == people.split()


def test_names_that_say_nothing_make_no_people(save, tmp_path):
    for number in range(4):
        save(f"IMG_{number}.png")
    with pytest.raises(DataError, match="at least two people"):
        _ = load_images(tmp_path).target


def test_the_first_pictures_are_counted_in_natural_order_without_excluded_ones(save, tmp_path):
    for name in ("a_1", "a_10", "a_2", "a_3", "b_1", "b_2"):
        save(f"{name}.png")
    images = load_images(tmp_path).with_first(2).excluding([0])
    split = hold_out(images, Holdout())
    assert (split.train.tolist(), split.test.tolist()) == ([2, 3, 4, 5], [1])
    assert "no picture to spare for testing: 1" in " ".join(images.remarks)
    assert "repeat another, which flatters a score: 4" in " ".join(images.remarks)


def test_corrections_survive_a_move_and_the_loss_of_a_file(save, ears, tmp_path):
    for name in ("a_1", "a_2", "b_1", "b_2"):
        save(f"old/set/{name}.png")
    images = load_images(tmp_path / "old/set").cropped([0], (0, 0, 0.5, 0.5)).mirrored([0])
    values = json.loads(json.dumps(images.relabelled([1], " c ").excluding([2]).stored([])["images"]))
    shutil.move(tmp_path / "old", tmp_path / "new")
    (tmp_path / "new/set/b_2.png").unlink()
    again = images_from_json(values, beside=tmp_path / "new")
    assert np.array_equal(again.pictures[0].pixels, ears.pictures[0].pixels[:72, 47::-1])
    assert again.people == {"a": [0], "c": [1]}
    assert [path for path, _ in again.skipped] == ["b_2.png"]


@pytest.mark.parametrize("old", [r"C:\Users\me\study\set", r"\\server\share\study\set", "/gone/study/set"])
@pytest.mark.parametrize("project", ["study", ".", "study/set"])
def test_a_folder_from_another_system_is_found_by_its_project(save, tmp_path, old, project):
    save("study/set/ann/1.png")
    values = load_images(tmp_path / "study/set").stored([])["images"] | {"folder": old}
    again = images_from_json(values, beside=tmp_path / project)
    assert (again.folder, again.skipped) == (tmp_path / "study/set", ())


def test_several_paths_and_a_link_back_give_each_picture_once(save, tmp_path):
    lone = save("b/1.png")
    save("a/1.png")
    (tmp_path / "a/loop").symlink_to(tmp_path / "a")
    images = load_many([lone, tmp_path / "a", tmp_path / "gone.png"])
    assert [picture.path for picture in images.pictures] == ["a/1.png", "b/1.png"]
    assert images.skipped == (("gone.png", "not found"),)


def test_loading_can_be_cancelled_and_has_limits(ears, tmp_path, monkeypatch):
    def stop(text="", fraction=None):
        if fraction:
            raise Cancelled

    with pytest.raises(Cancelled):
        load_images(ears.folder, stop)
    with pytest.raises(DataError, match="No picture could be read"):
        load_images(tmp_path)
    monkeypatch.setattr(image_folder, "MAX_PICTURES", 100)
    with pytest.raises(DataError, match="more than 100 files"):
        load_images(ears.folder)


def test_the_example_says_that_it_is_synthetic(ears):
    assert [len(rows) for rows in ears.people.values()] == [6] * 17
    assert all("synthetic" in text for text in (ears.name, *ears.people, *ears.remarks))
