"""Predicting rows that trained says so, from a digest that gives no row away; inputs are not overwritten."""

from dataclasses import replace

import numpy as np
import pytest

from workbench.cli.main import run_command
from workbench.model.digest import Digest
from workbench.storage.model_file import load_model, save_model

RNG = np.random.default_rng(0)
X = RNG.normal(size=(1200, 3)).round(3)
LINES = [f"{a},{b if b < 1 else ''},{'pq'[int(c > 0)]},{a + c:.3f}" for a, b, c in X[:200]]


def table(lines):
    return "\n".join(["a,b,kind,y", *lines])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    (folder / "training.csv").write_text(table(LINES[:100]))
    options = ["--out", str(folder / "m.ewm"), "--holdout", "0", "--stop-after", "1"]
    assert run_command(["train", str(folder / "training.csv"), *options]) == 0
    return load_model(folder / "m.ewm")


@pytest.mark.parametrize(
    ("lines", "told"), [(LINES[99::-1], "All of them"), (LINES[:6], "All of them"), (LINES[60:], "About ")]
)
def test_the_score_says_that_it_is_on_training_rows(model, command, lines, told):
    (line,) = (line for line in command(model, table(lines)).err.splitlines() if "known target" in line)
    assert told in line
    assert "trained on" in line


def test_it_is_said_without_a_target_too(model, command):
    text = "\n".join(line.rpartition(",")[0] for line in table(LINES[:50]).splitlines())
    assert "All of these 50 rows match" in command(model, text).err


def test_new_rows_and_a_model_without_a_digest_say_nothing(model, command):
    assert "trained on" not in command(model, table(LINES[100:] * 5)).err
    assert "trained on" not in command(replace(model, digest=None), table(LINES[:100])).err


def test_the_count_is_close_and_one_row_cannot_be_confirmed():
    digest = Digest.of(X[:600], X[:600, 0])
    assert digest.bits.nbytes == 600
    assert digest.count(X[300:]) == pytest.approx(300, abs=30)
    assert digest.count(X[:600] * (1 + 1e-15)) == 600
    assert not any(digest.count(row[None]) for row in X[:50])
    assert np.unpackbits(digest.bits).mean() > 0.1  # the share of made-up rows that pass
    assert np.array_equal(digest.bits, Digest.of(X[:600], X[:600, 1]).bits)


def test_new_measurements_at_old_settings_are_new_rows():
    settings = np.sign(X)
    digest = Digest.of(settings[:600], X[:600, 0] + X[:600, 1] / 7)
    assert digest.count(settings[600:], X[600:, 0] + X[600:, 1] / 7) == digest.count(settings) == 0
    assert digest.count(settings[:600], X[:600, 0] + X[:600, 1] / 7) == 600


def test_saved_digests_keep_their_meaning():
    x = np.array([[0.1, np.nan], [-0.0, 2], [3e50, 1], [7, 7]])
    assert Digest.of(x, np.arange(4)).bits.tolist() == [0, 128, 12, 0]


@pytest.mark.parametrize("out", ["new.csv", "sub/../new.csv", "link.csv", "twin.csv", "model.csv"])
def test_the_output_never_replaces_an_input(model, tmp_path, monkeypatch, capsys, out):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sub").mkdir()
    (tmp_path / "new.csv").write_text(table(LINES))
    (tmp_path / "link.csv").symlink_to("new.csv")
    (tmp_path / "twin.csv").hardlink_to("new.csv")
    save_model(model, "model.csv")
    assert run_command(["predict", "model.csv", "new.csv", "--out", out]) != 0
    assert "one of the inputs" in capsys.readouterr().err
    assert (tmp_path / "new.csv").read_text() == table(LINES)
    assert load_model("model.csv").schema == model.schema
