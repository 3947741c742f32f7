import dataclasses
import json
import tracemalloc
import zipfile

import numpy as np
import pytest

from workbench import load
from workbench.errors import FileError
from workbench.storage import container
from workbench.storage.container import MODEL, PROJECT, format_of
from workbench.storage.model_file import model_content, save_model

ROW = {"a": [1e9], "b": [1], "c": ["red"]}


@pytest.fixture
def saved(make_model, tmp_path):
    save_model(make_model(), tmp_path / "model.bin")
    return tmp_path / "model.bin"


def edit(path, keys, value):
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    document = part = json.loads(entries[MODEL.entry])
    for key in keys[:-1]:
        part = part[key]
    part[keys[-1]] = value
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (entries | {MODEL.entry: json.dumps(document)}).items():
            archive.writestr(name, data)


def test_round_trip_is_exact(make_model, saved, tmp_path):
    np.testing.assert_equal(model_content(load(saved)), model_content(make_model()))
    save_model(load(saved), tmp_path / "again.ewm")
    assert (tmp_path / "again.ewm").read_bytes() == saved.read_bytes()


def test_formats_are_known_by_content(saved, tmp_path):
    container.write(tmp_path / "project.ewm", PROJECT, {})
    (tmp_path / "table.csv").write_text("a,b\n1,2\n")
    (tmp_path / "cut").write_bytes(saved.read_bytes()[:200])
    names = ["model.bin", "project.ewm", "cut", "table.csv", "absent", "."]
    assert [format_of(tmp_path / name) for name in names] == [MODEL, PROJECT, MODEL, None, None, None]
    for name, reason in zip(
        names[1:], ["a project, not a model", "cut short", "not an Ens", "No such"], strict=False
    ):
        with pytest.raises(FileError, match=reason):
            load(tmp_path / name)


def test_an_export_is_not_opened_as_a_model(tmp_path):
    (tmp_path / "model.py").write_text("raise SystemExit")
    with pytest.raises(FileError, match="An export is for other programs"):
        load(tmp_path / "model.py")


@pytest.mark.parametrize(
    ("keys", "value", "reason"),
    [
        (["version"], MODEL.version + 1, "newer release"),
        (["content"], {}, "damaged: 'inputs' is missing"),
        (["content", "steps", 0, "op"], "eval", "unknown step 'eval'"),
        (["content", "steps", 0, "args", "extra"], 1, "do not fit"),
        (["content", "steps"], [], "do not fit"),
        (["content", "inputs"], [], "do not fit"),
        (["content", "picture"], [10**6, 10**6], "too large"),
        (["content", "steps", 0, "args", "scale"], float("nan"), "do not fit"),
        (["content", "target", "classes"], ["won", "lost"], "do not fit its target"),
        (["content", "target", "classes"], ["won", "won", "lost"], "labels"),
        (["content", "ensemble", "rule"], "median", "unknown combining rule"),
        (["content", "ensemble", "shares", "shape"], [2, 3], "shares"),
        (["content", "ensemble", "shares", "shape"], [10**12], "damaged"),
        (["content", "ensemble", "shares", "dtype"], "O", "type object"),
        (["content", "ensemble", "stacks", 0, "activation"], "swish", "unknown activation"),
        (["content", "ensemble", "stacks", 0, "biases", 0, "shape"], [5, 3], "shapes"),
    ],
)
def test_inconsistent_content_is_refused(saved, keys, value, reason):
    edit(saved, keys, value)
    with pytest.raises(FileError, match=reason):
        load(saved)


def test_random_damage_is_refused_or_harmless(saved):
    rng = np.random.default_rng(0)
    whole, expected, refused = saved.read_bytes(), load(saved).predict_proba(ROW), 0
    for place in rng.integers(len(whole), size=300):
        damaged = bytearray(whole)
        damaged[place] ^= 1 << rng.integers(8)
        saved.write_bytes(damaged if rng.random() < 0.9 else whole[:place])
        try:
            np.testing.assert_array_equal(load(saved).predict_proba(ROW), expected)
        except FileError:
            refused += 1
    assert refused > 150


def test_an_oversized_file_is_refused_before_it_is_unpacked(tmp_path):
    path, small = tmp_path / "large.ewm", dataclasses.replace(MODEL, max_bytes=2_000_000)
    container.write(path, MODEL, np.zeros(3_000_000))
    tracemalloc.start()
    with pytest.raises(FileError, match="24 MB of data, and the limit for a model is 2 MB"):
        container.read(path, small, list)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1_000_000
    with pytest.raises(FileError, match="too large"):  # nothing is written that could not be opened
        container.write(path, small, np.zeros(3_000_000))


def test_arrays_keep_their_types_and_are_stored_once(tmp_path):
    shared = np.arange(6, dtype=np.uint8).reshape(2, 3).T
    content = {
        "twice": [shared, shared],
        "text": np.array(["é", ""]),
        "none": np.empty((0, 2)),
        "$array": "name",
    }
    container.write(tmp_path / "file", PROJECT, content)
    opened = container.read(tmp_path / "file", PROJECT, dict)
    np.testing.assert_equal(opened, content)
    assert opened["twice"][0].dtype == np.uint8
    with zipfile.ZipFile(tmp_path / "file") as archive:
        assert len(archive.namelist()) == 4
