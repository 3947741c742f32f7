import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest

import workbench
from workbench.cli.main import run_command

QUICK = ["--method", "ncl", "--set", "generations=3"]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command(capsys):
    def command(*arguments):
        return run_command(list(map(str, arguments))), *capsys.readouterr()

    return command


def table(path, labels=("won", "lost"), extra=lambda row: "1.5"):
    x = np.random.default_rng(0).normal(size=60).round(3)
    lines = [f"{a + 4 * (i % len(labels))},{extra(i)},{labels[i % len(labels)]}" for i, a in enumerate(x)]
    path.write_text("\n".join(["a,b,y", *lines]))
    return path


@pytest.mark.parametrize("labels", [("-1", "1"), ("won", "lost"), ("NA", "01", "1")])
def test_labels_stay_as_typed_and_each_probability_has_its_class(command, tmp_path, labels):
    path = table(tmp_path / "t.csv", labels)
    code, out, _ = command("train", path, "--out", "model", "--json")
    assert (code, json.loads(out)["holdout_rows"]) == (0, 15)
    rows = list(csv.DictReader(io.StringIO(command("predict", "model", path)[1])))
    assert np.mean([row["prediction"] == row["y"] for row in rows]) > 0.9
    assert all(row["prediction"] == max(labels, key=lambda c: float(row[f"p({c})"])) for row in rows)


@pytest.mark.parametrize("cell", [lambda i: "7", lambda i: "", lambda i: f"{1e300 * (i % 7)}"])
def test_a_constant_empty_or_huge_column_does_no_harm(command, tmp_path, cell):
    code, out, _ = command(
        "train", table(tmp_path / "t.csv", extra=cell), "--no-refit", "--out", "m.ewm", "--json"
    )
    assert code == 0
    assert json.loads(out)["error"] < 0.2


def test_holdout_zero_trains_on_all_and_claims_no_score(command):
    result = json.loads(command("train", "iris", *QUICK, "--holdout", 0, "--out", "m.ewm", "--json")[1])
    assert (result["training_rows"], result["error"], result["scores"]) == (150, None, {})
    assert workbench.load("m.ewm").origin["settings"]["generations"] == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["empty.csv"], "empty"),
        (["one.csv"], "one class"),
        (["absent.csv"], "no file"),
        (["t.csv", "--out", "t.csv"], "one of the inputs"),
        (["t.csv", "--out", "one.csv"], "must end in"),
        (["t.csv", "--out", "no/such/m.ewm"], "cannot be written"),
        (["t.csv", "--method", "magic"], "no method 'magic'"),
        (["t.csv", "--method", "hard-soft"], "no row is marked hard"),
        (["t.csv", "--set", "colour=red"], "no setting 'colour'"),
        (["t.csv", "--set", "hidden"], "NAME=VALUE"),
        (["t.csv", "--holdout", "1"], "holdout must be"),
        (["t.csv", "--seed", "-1"], "seed must be"),
        (["t.csv", "--run", "1"], "not a project"),
    ],
)
def test_bad_input_exits_2_with_its_cause_and_loses_nothing(command, tmp_path, arguments, cause):
    before = table(tmp_path / "t.csv").read_bytes()
    table(tmp_path / "one.csv", ["won"])
    (tmp_path / "empty.csv").touch()
    (tmp_path / "m.ewm").write_text("an earlier model")
    code, out, err = command("train", *arguments, *["--out", "m.ewm"] * ("--out" not in arguments))
    assert (code, out) == (2, "")
    assert cause in err
    assert ((tmp_path / "t.csv").read_bytes(), (tmp_path / "m.ewm").read_text()) == (
        before,
        "an earlier model",
    )


@pytest.mark.parametrize(
    "line",
    [
        "train iris --out m.ewm --hard-file a --hard-file b",
        "train iris --out m.ewm --out=n.ewm",
        "train iris --out m.ewm --seed 0 --see 1",
        "train iris --out m.ewm --set hidden=3 --set generations=2 --set hidden=4",
        "inspect iris --hard 1 --hard 2",
        "inspect iris --features paper --features default",
        "predict m.ewm d.csv --out a.csv --out b.csv",
        "compare iris --methods linear --folds 2 --folds 3",
        "compare iris --methods ncl:penalty=0:penalty=1",
        "reproduce ncl --runs 1 --runs 2",
    ],
)
def test_an_option_given_twice_is_refused(capsys, line):
    with pytest.raises(SystemExit, match="2"):
        sys.exit(run_command(line.split()))
    assert "given twice" in capsys.readouterr().err


@pytest.mark.parametrize("more", ["--hard-file=h.csv", "--ignore=a", "--stop-after=2", "--seed=0", "t.csv"])
def test_a_stored_run_drops_no_option(command, tmp_path, more):
    (tmp_path / "p.ewp").touch()
    code, _, err = command("train", "p.ewp", more, "--run", 1, "--out", "m.ewm")
    assert (code, "no other setting" in err) == (2, True)


def test_no_command_imports_qt():
    program = (
        "import sys; from workbench.cli.main import *; build_parser(list(COMMANDS));"
        f"run_command(['train', 'iris', *{QUICK}, '--out', 'm.ewm']);"
        "run_command(['export', 'm.ewm', 'm.py']);"
        "import m; print([name for name in sys.modules if 'PySide' in name or 'pyqtgraph' in name])"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert result.stdout.splitlines()[-1] == "[]"


@pytest.mark.parametrize("flags", [("--input", "--ignore"), ("--numeric", "--categorical")])
def test_a_column_cannot_be_given_to_opposite_options(flags, capsys):
    assert run_command(["inspect", "iris", flags[0], "2", flags[1], "2"]) == 2
    assert f"both {flags[0]} and {flags[1]}" in capsys.readouterr().err
